// Package spectral starts a model from the leading singular vectors of the
// corpus's tf-idf matrix, which has a row for each pair and a column for each
// word of every language. A word and its translation occur in the same rows,
// so they start close together.
//
// The vectors come from subspace iteration. Each pass is a sum over pairs, so
// sharding loses nothing.
package spectral

import (
	"math"
	"math/rand/v2"

	"github.com/twinvec/twinvec/model"
	"github.com/twinvec/twinvec/model/kernel"
	"github.com/twinvec/twinvec/model/optim"
	"github.com/twinvec/twinvec/model/sparse"
)

// Params shape a start.
type Params struct {
	// Dim is the length of the vectors.
	Dim int
	// Passes is the number of passes over the corpus.
	Passes int
	// Context is how many neighbouring pairs make one row. More than 1 brings out topics.
	Context int
}

// New returns a Starter. Vectors turns the sums of its last pass into start vectors.
func New(spec model.Spec, params Params) model.Starter {
	return starter{spec: spec, params: params}
}

// Vectors returns a row of unit length for each word: first those of the first vocabulary, then the next.
// The directions come in order of weight. A word that no pair had gets zeros.
func Vectors(spec model.Spec, sums []model.Table) kernel.Mat {
	team := kernel.NewTeam(spec.Threads)
	vectors := orthonormal(team, sums[0])
	for i := range vectors.Rows {
		row := vectors.Row(i)
		kernel.Scale(row, 1/float32(math.Sqrt(float64(kernel.Dot(row, row))+1e-30)), row)
	}
	return vectors
}

type starter struct {
	spec   model.Spec
	params Params
}

func (s starter) Passes() int { return s.params.Passes }

func (s starter) Pass(_ int, previous []model.Table) model.Pass {
	p := &pass{Words: NewWords(s.spec.Vocabularies), context: s.params.Context, team: kernel.NewTeam(s.spec.Threads)}
	p.sums = model.NewTable("spectral", p.Len(), s.params.Dim, optim.Sum)
	p.blocks = make([]block, p.team.Threads())
	p.columns = make([]float32, p.Len())
	for word, idf := range p.IDF {
		// idf over the root of the column's length, which is about idf·√docs.
		p.columns[word] = float32(math.Sqrt(float64(idf) / math.Sqrt(float64(p.Docs[word]+1))))
	}
	if previous != nil {
		p.basis = orthonormal(p.team, previous[0]).Data
		return p
	}
	p.basis = make([]float32, len(p.sums.Data))
	Signs(p.basis, 1, rand.NewPCG(s.spec.Settings.Seed, 0))
	return p
}

// Signs adds size or -size to each element of x, at random.
func Signs(x []float32, size float32, random *rand.PCG) {
	var bits uint64
	for i := range x {
		if i%64 == 0 {
			bits = random.Uint64()
		}
		x[i] += math.Float32frombits(math.Float32bits(size) | uint32(bits)<<31)
		bits >>= 1
	}
}

// pass adds up XᵀX·basis, where X is the tf-idf matrix.
type pass struct {
	*Words
	context int
	team    *kernel.Team
	columns []float32
	basis   []float32
	sums    model.Table
	blocks  []block
}

// block is a stretch of X's rows, with their product with the basis.
type block struct {
	rows, columns sparse.Matrix
	product       []float32
}

const (
	blockPairs = 8192
	taskWords  = 512
)

func (p *pass) Sums() []model.Table { return []model.Table{p.sums} }

func (p *pass) Add(pairs []model.Pair) {
	for len(pairs) > 0 {
		wave := pairs[:min(len(pairs), len(p.blocks)*blockPairs)]
		pairs = pairs[len(wave):]
		blocks := p.blocks[:(len(wave)+blockPairs-1)/blockPairs]
		p.team.Run(len(blocks), func(i, _ int) {
			p.project(&blocks[i], wave[i*blockPairs:min((i+1)*blockPairs, len(wave))])
		})
		p.team.Run((p.Len()+taskWords-1)/taskWords, func(task, _ int) {
			for i := range blocks {
				for word := task * taskWords; word < min((task+1)*taskWords, p.Len()); word++ {
					blocks[i].columns.AddProduct(p.sums.Row(word), word, blocks[i].product)
				}
			}
		})
	}
}

func (p *pass) project(b *block, pairs []model.Pair) {
	b.rows.Reset()
	for run := range p.Runs(pairs, p.context, 0) {
		for _, pair := range run {
			p.addPair(&b.rows, pair)
		}
		b.rows.EndRow()
	}
	dim := p.sums.Cols
	b.product = sparse.Resize(b.product, b.rows.Rows()*dim)
	clear(b.product)
	for i := range b.rows.Rows() {
		b.rows.AddProduct(b.product[i*dim:(i+1)*dim], i, p.basis)
	}
	b.columns.Transpose(&b.rows, p.Len())
}

// addPair adds a pair's tf-idf vector of unit length, with the columns' weights, to the open row.
func (p *pass) addPair(rows *sparse.Matrix, pair model.Pair) {
	from, squares := len(rows.Cols), float32(0)
	for side, ids := range pair.Sides {
		for _, id := range ids {
			if word := p.First[pair.Langs[side]] + id; !p.Common[word] {
				rows.Add(word, p.columns[word])
				squares += p.IDF[word] * p.IDF[word]
			}
		}
	}
	kernel.Scale(rows.Weights[from:], 1/float32(math.Sqrt(float64(squares))), rows.Weights[from:])
}
