package bae

import (
	"math/rand/v2"
	"slices"

	"github.com/twinvec/twinvec/model"
	"github.com/twinvec/twinvec/model/kernel"
	"github.com/twinvec/twinvec/model/space"
	"github.com/twinvec/twinvec/model/spectral"
)

func (m *bae) Tables() []model.Table {
	tables := []model.Table{m.steps, m.bias.Table, m.bias.state}
	for _, l := range m.languages {
		tables = append(tables, l.leaves, l.words.Table, l.words.state, l.nodes.Table, l.nodes.state)
	}
	return tables
}

func (m *bae) Init(from model.Origin) {
	dim, source := m.spec.Settings.Dim, rand.NewPCG(m.spec.Settings.Seed, 0)
	var start kernel.Mat
	if from.Start != nil {
		start = spectral.Vectors(m.spec, from.Start)
	}
	for i, l := range m.languages {
		v := m.spec.Vocabularies[i]
		spectral.Signs(l.words.Data, float32(tune("noise", 0.01)), source)
		for node := 1; node < l.nodes.Rows; node++ {
			spectral.Signs(l.nodes.Row(node)[:dim], 0.01, source)
		}
		l.plant(rand.New(source))
		if m.paper {
			continue
		}
		weights, keep := make([]float64, v.Len()), keepChances(v)
		for w := range weights {
			weights[w] = float64(v.Counts[w]+1) * float64(keep[w])
		}
		for node, odds := range l.priors(weights) {
			l.nodes.Row(node)[dim] = odds
		}
		sq, nsq, size := float32(tune("sq", 0)), float32(tune("nsq", 0)), float32(tune("start", 0))
		for w := range v.Len() {
			l.words.state.Data[w], l.nodes.state.Data[w] = sq, nsq
			if from.Start != nil {
				kernel.Axpy(l.words.Row(w)[:start.Cols], size*keep[w], start.Row(i*m.spec.Vocabularies[0].Len()+w))
			}
		}
		if size := float32(tune("nstart", 0)); size > 0 {
			n := int(l.size())
			sums, mass := space.NewMatrix(2*n, start.Cols), make([]float32, 2*n)
			for w := range n {
				leaf := l.leaf(int32(w))
				mass[leaf] = float32(weights[w])
				kernel.Scale(sums.Row(int(leaf)), mass[leaf]*keep[w], start.Row(i*m.spec.Vocabularies[0].Len()+w))
			}
			for node := n - 1; node > 0; node-- {
				for child, sign := range []float32{-size, size} {
					child += 2 * node
					mass[node] += mass[child]
					kernel.Axpy(sums.Row(node), 1, sums.Row(child))
					kernel.Axpy(l.nodes.Row(node), sign/mass[child], sums.Row(child))
				}
			}
		}
	}
	_ = slices.Clone[[]int]
}

func (m *bae) Export() model.Export {
	export := model.Export{Space: &space.Space{Dim: m.spec.Settings.Dim}, Weights: []model.Table{m.bias.Table}}
	for i, l := range m.languages {
		export.Space.Languages = append(export.Space.Languages, &space.Language{Vocabulary: m.spec.Vocabularies[i], Vectors: l.words.Data})
		export.Weights = append(export.Weights, l.leaves, l.nodes.Table)
	}
	return export
}
