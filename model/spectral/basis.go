package spectral

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/twinvec/twinvec/model"
	"github.com/twinvec/twinvec/model/kernel"
)

// slabs is the fixed number of parts that a table's rows are split into, whatever the threads.
const slabs = 16

// orthonormal overwrites a table with its left singular vectors, the leading one first.
// Columns beyond the table's rank become zero.
func orthonormal(team *kernel.Team, table model.Table) kernel.Mat {
	y, dim := kernel.Dense(table.Rows, table.Cols, table.Data), table.Cols
	slab := func(i int) kernel.Mat { return y.Slice(i*y.Rows/slabs, (i+1)*y.Rows/slabs) }

	parts := make([]float32, slabs*dim*dim)
	team.Run(slabs, func(i, _ int) {
		if rows := slab(i); rows.Rows > 0 {
			kernel.Mul(kernel.Dense(dim, dim, parts[i*dim*dim:]), rows, rows, kernel.TransA)
		}
	})
	gram := make([]float64, dim*dim)
	for i, x := range parts {
		gram[i%len(gram)] += float64(x)
	}
	whiten := whitening(mat.NewSymDense(dim, gram))

	const tile = 192
	team.Run(slabs, func(i, _ int) {
		rows, scratch := slab(i), make([]float32, tile*dim)
		for from := 0; from < rows.Rows; from += tile {
			part := rows.Slice(from, min(from+tile, rows.Rows))
			kernel.Mul(kernel.Dense(part.Rows, dim, scratch), part, whiten, 0)
			copy(part.Data, scratch[:part.Rows*dim])
		}
	})
	return y
}

// whitening returns the eigenvectors of gram over the roots of their eigenvalues, the largest first.
func whitening(gram *mat.SymDense) kernel.Mat {
	dim := gram.SymmetricDim()
	whiten := kernel.Dense(dim, dim, make([]float32, dim*dim))
	var eigen mat.EigenSym
	if !eigen.Factorize(gram, true) {
		return whiten
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	values := eigen.Values(nil)
	for col := range dim {
		value := values[dim-1-col]
		if value <= 1e-7*values[dim-1] { // what is left is float32 rounding
			break
		}
		for row := range dim {
			whiten.Row(row)[col] = float32(vectors.At(row, dim-1-col) / math.Sqrt(value))
		}
	}
	return whiten
}
