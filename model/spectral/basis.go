package spectral

import (
	"gonum.org/v1/gonum/mat"

	"github.com/twinvec/twinvec/model"
	"github.com/twinvec/twinvec/model/kernel"
)

// slabs is the fixed number of parts that a table's rows are split into, whatever the threads.
const slabs = 16

// orthonormal overwrites a table with an orthonormal basis of its columns.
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

// whitening returns the inverse of gram's Cholesky factor. The ridge, a little
// above float32 rounding, lets a small corpus have fewer directions than asked for.
func whitening(gram *mat.SymDense) kernel.Mat {
	dim := gram.SymmetricDim()
	whiten := kernel.Dense(dim, dim, make([]float32, dim*dim))
	ridge := 1e-6*mat.Trace(gram) + 1e-30
	for i := range dim {
		gram.SetSym(i, i, gram.At(i, i)+ridge)
	}
	var cholesky mat.Cholesky
	var inverse mat.TriDense
	if !cholesky.Factorize(gram) || inverse.InverseTri(cholesky.RawU()) != nil {
		return whiten // The model then starts from its noise alone.
	}
	for i, x := range inverse.RawTriangular().Data {
		whiten.Data[i] = float32(x)
	}
	return whiten
}
