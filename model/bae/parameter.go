package bae

import (
	"github.com/twinvec/twinvec/model"
	"github.com/twinvec/twinvec/model/kernel"
	"github.com/twinvec/twinvec/model/optim"
)

// parameter is a table of weights, with a row of the optimiser's state for each of its own.
type parameter struct {
	model.Table
	state model.Table
}

func (m *bae) newParameter(name string, rows, cols int) *parameter {
	stateCols := 1 // Adagrad's sum
	if m.paper {
		stateCols = 2 * cols // Adam's mean, then its mean square
	}
	rule := optim.Rule{Gain: float32(tune("gain", 1)), Power: float32(tune("power", 1))}
	return &parameter{model.NewTable(name, rows, cols, rule), model.NewTable(name+".optimiser", rows, stateCols, optim.Mean)}
}

// An update takes the gradient of one row, as soon as no other work needs that row.
type update func(p *parameter, row int, gradient []float32)

func adamUpdate(adam optim.Adam) update {
	return func(p *parameter, row int, gradient []float32) {
		state := p.state.Row(row)
		adam.Update(p.Row(row), state[:p.Cols], state[p.Cols:], gradient)
	}
}

func adagradUpdate(rate, nodeRate float32, dim int) update {
	return func(p *parameter, row int, gradient []float32) {
		r := rate
		if p.Cols != dim {
			r = nodeRate
		}
		optim.Adagrad(p.Row(row), gradient, &p.state.Data[row], r)
	}
}

// ahead is how many rows early their memory is asked for. A batch's rows lie scattered over many megabytes.
const ahead = 8

// learn applies a gradient for each of these rows.
func (p *parameter) learn(rows []int32, gradients kernel.Mat, apply update) {
	for i, row := range rows {
		if i+ahead < len(rows) {
			kernel.Prefetch(p.state.Row(int(rows[i+ahead])))
		}
		apply(p, int(row), gradients.Row(i))
	}
}

// copyRows puts these rows side by side in dst.
func (p *parameter) copyRows(dst kernel.Mat, rows []int32) {
	for i, row := range rows {
		if i+ahead < len(rows) {
			kernel.Prefetch(p.Row(int(rows[i+ahead])))
		}
		copy(dst.Row(i), p.Row(int(row)))
	}
}

// slots holds, for each row of a table, one more than its place in a list of distinct rows, or 0.
type slots []int32

// add returns the row's place in list, and appends it if it is new.
func (s slots) add(list *[]int32, row int32) int32 {
	if s[row] == 0 {
		*list = append(*list, row)
		s[row] = int32(len(*list))
	}
	return s[row] - 1
}

// forget takes list's rows out of s again.
func (s slots) forget(list []int32) {
	for _, row := range list {
		s[row] = 0
	}
}

// reshape makes m a dense matrix of this size. Its elements are left over from earlier use.
func reshape(m *kernel.Mat, rows, cols int) kernel.Mat {
	if size := rows * cols; size > cap(m.Data) {
		m.Data = make([]float32, size+size/4)
	}
	*m = kernel.Dense(rows, cols, m.Data)
	return *m
}

func zeros(m *kernel.Mat, rows, cols int) kernel.Mat {
	clear(reshape(m, rows, cols).Data)
	return *m
}
