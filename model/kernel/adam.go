package kernel

import "math"

// Adam updates the running mean and mean square of a gradient, and moves the
// weights by rate*mean/(√square + epsilon). The caller corrects for bias.
func Adam(weights, mean, square, gradient []float32, rate, beta1, beta2, epsilon float32) {
	need(len(weights), mean, square, gradient)
	adam(weights, mean, square, gradient, rate, beta1, beta2, epsilon)
}

func adamGo(weights, mean, square, gradient []float32, rate, beta1, beta2, epsilon float32) {
	for i := range weights {
		g := gradient[i]
		mean[i] = flush(beta1*mean[i] + (1-beta1)*g)
		square[i] = flush(beta2*square[i] + (1-beta2)*g*g)
		weights[i] -= rate * mean[i] / (float32(math.Sqrt(float64(square[i]))) + epsilon)
	}
}

// flush returns zero for a denormal, which a decaying value would otherwise stay at, slowly.
func flush(x float32) float32 {
	const exponent = 0xff << 23
	if math.Float32bits(x)&exponent == 0 {
		return 0
	}
	return x
}
