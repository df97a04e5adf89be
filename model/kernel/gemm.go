// Package kernel holds the float32 loops that training and search spend their time in.
package kernel

// Mat is a row-major view of a matrix: element (i, j) is Data[i*Stride+j].
type Mat struct {
	Rows, Cols, Stride int
	Data               []float32
}

// Dense views data as a matrix without gaps between its rows.
func Dense(rows, cols int, data []float32) Mat {
	return Mat{Rows: rows, Cols: cols, Stride: cols, Data: data[:rows*cols]}
}

// Row returns a view of row i.
func (m Mat) Row(i int) []float32 { return m.Data[i*m.Stride : i*m.Stride+m.Cols] }

// Slice returns a view of rows from up to to.
func (m Mat) Slice(from, to int) Mat {
	return Mat{Rows: to - from, Cols: m.Cols, Stride: m.Stride, Data: m.Data[min(from*m.Stride, len(m.Data)):]}
}

// Op selects a variant of Mul. Variants combine with |.
type Op uint8

const (
	// TransA reads a as its transpose.
	TransA Op = 1 << iota
	// TransB reads b as its transpose.
	TransB
	// Accumulate adds the product to c.
	Accumulate
)

// Mul sets c to a·b on the calling goroutine. An element's bits do not depend on
// which other rows and columns are computed with it.
func Mul(c, a, b Mat, op Op) {
	depth, aRow, aDepth := a.Cols, a.Stride, 1
	if op&TransA != 0 {
		depth, aRow, aDepth = a.Rows, 1, a.Stride
	}
	for i := range c.Rows {
		row := c.Row(i)
		if op&Accumulate == 0 {
			clear(row)
		}
		if op&TransB != 0 && op&TransA == 0 {
			for j := range row {
				row[j] += Dot(a.Row(i), b.Row(j))
			}
			continue
		}
		for k := range depth {
			x := a.Data[i*aRow+k*aDepth]
			if op&TransB == 0 {
				Axpy(row, x, b.Row(k))
				continue
			}
			for j := range row {
				row[j] += x * b.Data[j*b.Stride+k]
			}
		}
	}
}
