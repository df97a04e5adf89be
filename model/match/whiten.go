package match

import (
	"gonum.org/v1/gonum/mat"

	"github.com/twinvec/twinvec/model/kernel"
	"github.com/twinvec/twinvec/model/space"
)

// whiten evens out the directions of the sets' vectors in place, and returns the matrix that does so.
// Otherwise the few directions that carry the topic would decide which words or sentences are near.
func whiten(team *kernel.Team, sets ...kernel.Mat) kernel.Mat {
	const rowsPerTask = 256
	dim, rows := sets[0].Cols, 0
	sums := space.NewMatrix(dim, dim)
	for _, set := range sets {
		kernel.Mul(sums, set, set, kernel.TransA|kernel.Accumulate)
		rows += set.Rows
	}
	moments := mat.NewSymDense(dim, nil)
	for i := range dim {
		for j, sum := range sums.Row(i) {
			moments.SetSym(i, j, float64(sum))
		}
		// The ridge outweighs the sums until there are more rows than dimensions.
		moments.SetSym(i, i, moments.At(i, i)+1+0.05*float64(rows)/float64(dim))
	}
	var factor mat.Cholesky
	var inverse mat.TriDense
	transform := space.NewMatrix(dim, dim)
	if !factor.Factorize(moments) || inverse.InverseTri(factor.RawU()) != nil {
		return transform // The ridge rules this out for finite vectors.
	}
	for i := range transform.Data {
		transform.Data[i] = float32(inverse.At(i/dim, i%dim))
	}
	scratch := space.NewMatrix(team.Threads()*rowsPerTask, dim)
	for _, set := range sets {
		team.Run((set.Rows+rowsPerTask-1)/rowsPerTask, func(task, thread int) {
			block := set.Slice(task*rowsPerTask, min((task+1)*rowsPerTask, set.Rows))
			whitened := scratch.Slice(thread*rowsPerTask, thread*rowsPerTask+block.Rows)
			kernel.Mul(whitened, block, transform, 0)
			for i := range block.Rows {
				copy(block.Row(i), whitened.Row(i))
				space.Normalise(block.Row(i))
			}
		})
	}
	return transform
}
