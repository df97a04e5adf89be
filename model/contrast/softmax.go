package contrast

import (
	"math"

	"github.com/twinvec/twinvec/model/kernel"
	"github.com/twinvec/twinvec/model/sparse"
)

// softmax is the memory of the in-batch softmax.
type softmax struct {
	units, unitGradients, logits   kernel.Mat
	norms, rowShares, columnShares []float32
	wanted                         []bool
}

// contrast returns the symmetric softmax loss on the cosines of a batch's first and second sides, and adds
// its gradient to gradients. A sentence's target is its translation or, given runs, the other pairs of its run.
// The loss is multiplied by weight/scale.
func (s *softmax) contrast(gradients, sentences kernel.Mat, runs batch, scale, weight float32) float64 {
	n, dim := sentences.Rows/2, sentences.Cols
	units, logits := reshape(&s.units, 2*n, dim), reshape(&s.logits, n, n)
	s.norms = sparse.Resize(s.norms, 2*n)
	for i := range 2 * n {
		s.norms[i] = length(sentences.Row(i))
		kernel.Scale(units.Row(i), 1/s.norms[i], sentences.Row(i))
	}
	a, b := units.Slice(0, n), units.Slice(n, 2*n)
	kernel.Mul(logits, a, b, kernel.TransB)

	targets := func(visit func(i, j int, share float32)) {
		if runs == nil {
			for i := range n {
				visit(i, i, 1)
			}
		}
		from := 0
		for _, run := range runs {
			for i := from; i < from+len(run); i++ {
				for j := from; j < from+len(run); j++ {
					if i != j {
						visit(i, j, 1/float32(len(run)-1))
					}
				}
			}
			from += len(run)
		}
	}
	s.wanted = sparse.Resize(s.wanted, n)
	clear(s.wanted)
	loss := 0.0
	targets(func(i, j int, share float32) {
		s.wanted[i] = true
		loss -= float64(2 * share * scale * logits.Row(i)[j])
	})
	rows, columns := sparse.Resize(s.rowShares, n), sparse.Resize(s.columnShares, n)
	s.rowShares, s.columnShares = rows, columns
	clear(columns)
	for i := range n {
		row := logits.Row(i)
		if runs != nil {
			row[i] = -50 / scale
		}
		rows[i] = kernel.Exp(row, row, scale, 0)
		kernel.Axpy(columns, 1, row)
	}
	for i, wanted := range s.wanted {
		if wanted {
			loss += math.Log(float64(rows[i]) * float64(columns[i]))
			rows[i], columns[i] = 1/rows[i], 1/columns[i]
		} else {
			rows[i], columns[i] = 0, 0
		}
	}
	for i, share := range rows {
		row := logits.Row(i)[:len(columns)]
		for j, other := range columns {
			row[j] *= share + other
		}
	}
	targets(func(i, j int, share float32) { logits.Row(i)[j] -= 2 * share })

	unitGradients := reshape(&s.unitGradients, 2*n, dim)
	kernel.Mul(unitGradients.Slice(0, n), logits, b, 0)
	kernel.Mul(unitGradients.Slice(n, 2*n), logits, a, kernel.TransA)
	for i := range 2 * n {
		gradient, unit := unitGradients.Row(i), units.Row(i)
		kernel.Axpy(gradient, -kernel.Dot(gradient, unit), unit)
		kernel.Axpy(gradients.Row(i), weight/s.norms[i], gradient)
	}
	return loss * float64(weight/scale)
}
