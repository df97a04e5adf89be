package kernel

import "math"

// Path names the kernels in use: "avx512", "avx2" or "go".
func Path() string { return "go" }

// Dot returns the sum of x[i]*y[i].
func Dot(x, y []float32) (sum float32) {
	for i, v := range x {
		sum += v * y[i]
	}
	return sum
}

// Axpy adds a*x to y.
func Axpy(y []float32, a float32, x []float32) {
	for i, v := range x {
		y[i] += a * v
	}
}

// Scale sets y to a*x. The two may be the same slice.
func Scale(y []float32, a float32, x []float32) {
	for i, v := range x {
		y[i] = a * v
	}
}

// Max returns the largest element of x, which must not be empty.
func Max(x []float32) float32 {
	best := x[0]
	for _, v := range x {
		best = max(best, v)
	}
	return best
}

// Exp sets y[i] to exp(scale*x[i] + shift) and returns their sum. The two may be the same slice.
func Exp(y, x []float32, scale, shift float32) (sum float32) {
	for i, v := range x {
		y[i] = float32(math.Exp(float64(scale*v + shift)))
		sum += y[i]
	}
	return sum
}

// Gather adds weights[i] times row rows[i] of table to y, for every i. A row is as long as y.
func Gather(y, table []float32, rows []int32, weights []float32) {
	for i, row := range rows {
		Axpy(y, weights[i], table[int(row)*len(y):][:len(y)])
	}
}
