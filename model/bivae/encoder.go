package bivae

import (
	"math"
	"math/rand/v2"

	"github.com/twinvec/twinvec/model/kernel"
	"github.com/twinvec/twinvec/model/vocab"
)

// The rows or columns in one task: whole tiles of the matrix product.
const (
	taskWords = 96
	taskGates = 128
)

// encoder is one language's lookup table and bidirectional LSTM (equations 7 and 8).
type encoder struct {
	layout
	team   *kernel.Team
	lookup *parameter
	// input maps a lookup row, with a 1 after it for the bias, to the gates of both ways.
	input              *parameter
	packed, transposed kernel.Packed
	ways               [2]*lstm

	// These have a row for each distinct word: its lookup row with the 1,
	// and the product with input, which learn replaces with its gradient.
	rows, inputs kernel.Mat
	// scratch has a matrix for each thread.
	scratch []kernel.Mat
}

func newEncoder(words *vocab.Vocabulary, s sizes, team *kernel.Team) *encoder {
	e := &encoder{
		team: team, scratch: make([]kernel.Mat, team.Threads()),
		lookup: newParameter(words.Lang+".lookup", words.Len(), s.lookup, lookupPace),
		input:  newParameter(words.Lang+".lstm.input", s.lookup+1, 8*s.hidden, lstmPace),
	}
	for way, name := range []string{".lstm.forward", ".lstm.backward"} {
		e.ways[way] = &lstm{
			layout: &e.layout, way: way, units: s.hidden, zeros: make([]float32, s.hidden),
			recurrent: newParameter(words.Lang+name, s.hidden, 4*s.hidden, lstmPace),
		}
	}
	return e
}

func (e *encoder) init(random *rand.Rand) {
	units := e.ways[0].units
	uniform(e.lookup.Data, 0.17, random)
	uniform(e.input.Data, 1/math.Sqrt(float64(units)), random)
	for way, l := range e.ways {
		uniform(l.recurrent.Data, 1/math.Sqrt(float64(units)), random)
		// Nearly shut input gates and open forget gates make the cell start as a sum over the whole sentence.
		bias := e.input.Row(e.lookup.Cols)[4*way*units:]
		fill(bias[:units], -3)
		fill(bias[units:2*units], 5)
	}
}

// prepare readies the encoder for a batch.
func (e *encoder) prepare(sentences [][]int32) {
	e.arrange(sentences)
	e.packed.Pack(e.input.mat(), 0)
	e.transposed.Pack(e.input.mat().Slice(0, e.lookup.Cols), kernel.TransB)
	e.rows.Reshape(len(e.words), e.input.Rows)
	e.inputs.Reshape(len(e.words), e.input.Cols)
	for _, l := range e.ways {
		l.prepare()
	}
}

// project finds the input part of the gates, once for each distinct word.
func (e *encoder) project() {
	e.team.Blocks(len(e.words), taskWords, func(from, to, _ int) {
		for i := from; i < to; i++ {
			copy(e.rows.Row(i), e.lookup.Row(int(e.words[i][0].id)))
			e.rows.Row(i)[e.lookup.Cols] = 1
		}
		kernel.MulPacked(e.inputs.Slice(from, to), e.rows.Slice(from, to), &e.packed, 0)
	})
}

// inputsOf returns one way's half of inputs.
func (e *encoder) inputsOf(l *lstm) kernel.Mat {
	return e.inputs.Columns(l.way*l.gates.Cols, (l.way+1)*l.gates.Cols)
}

// learn updates the encoder, once both LSTMs have gone backward.
func (e *encoder) learn(apply update) {
	e.team.Blocks(len(e.words), taskWords, func(from, to, thread int) {
		for _, l := range e.ways {
			for i := from; i < to; i++ {
				sum := e.inputsOf(l).Row(i)
				clear(sum)
				for _, t := range e.words[i] {
					kernel.Axpy(sum, 1, l.gates.Row(int(t.rows[l.way])))
				}
			}
		}
		gradient := e.scratch[thread].Reshape(to-from, e.lookup.Cols)
		kernel.MulPacked(gradient, e.inputs.Slice(from, to), &e.transposed, 0)
		for i, tokens := range e.words[from:to] {
			apply(e.lookup, int(tokens[0].id)*e.lookup.Cols, gradient.Row(i))
		}
	})

	// Each of these layers is y = x·weights, so its gradient is xᵀ·dy.
	type block struct {
		weights *parameter
		x, dy   kernel.Mat
		column  int
	}
	var blocks []block
	add := func(weights *parameter, x, dy kernel.Mat) {
		for column := 0; column < dy.Cols; column += taskGates {
			blocks = append(blocks, block{weights, x, dy.Columns(column, min(column+taskGates, dy.Cols)), column})
		}
	}
	for _, l := range e.ways {
		add(l.recurrent, l.before.Slice(e.starts[1], len(e.tokens)), l.gates.Slice(e.starts[1], len(e.tokens)))
	}
	add(e.input, e.rows, e.inputs)
	e.team.Run(len(blocks), func(task, thread int) {
		b := blocks[task]
		gradient := e.scratch[thread].Reshape(b.x.Cols, b.dy.Cols)
		kernel.Mul(gradient, b.x, b.dy, kernel.TransA)
		for i := range gradient.Rows {
			apply(b.weights, i*b.weights.Cols+b.column, gradient.Row(i))
		}
	})
}
