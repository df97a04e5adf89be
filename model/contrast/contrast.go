// Package contrast is the default model. It learns word vectors whose tf-idf sum
// tells a sentence's translation from the other sentences of a batch.
package contrast

import (
	"math"
	"math/rand/v2"

	"github.com/twinvec/twinvec/model"
	"github.com/twinvec/twinvec/model/kernel"
	"github.com/twinvec/twinvec/model/optim"
	"github.com/twinvec/twinvec/model/spectral"
)

func option(name string, value float64) model.Option {
	return model.Option{Name: name, Help: name, Default: value, Max: 1e9}
}

// Definition describes the model to the dataflow.
var Definition = model.Definition{
	Name:         "contrast",
	Summary:      "contrastive subword model: the best vectors in the least time",
	Multilingual: true,
	Mono:         true,
	Options: []model.Option{
		option("scale", 10), option("topic", 1), option("topic-scale", 8), option("topic-dim", 64), option("run", 4),
		option("link", 0.1), option("link-min", 0.2), option("link-diagonal", 0.3), option("link-from", 0.1),
		option("drop", 0.1), option("common", 0.3), option("crop", 0.3), option("span", 6), option("groups", 8),
		option("gram-min", 4), option("gram-max", 5), option("gram-words", 3), option("gram-weight", 1), option("gram-docs", 1e9),
		option("start-dim", 64), option("start-passes", 3), option("start-context", 2), option("start", 0.7), option("noise", 0.1),
		option("idf", 1), option("squares", 0),
	},
	Defaults: defaults,
	New:      func(spec model.Spec) (model.Model, error) { return newModel(spec), nil },
	Start: func(spec model.Spec) model.Starter {
		o := spec.Settings.Options
		return spectral.New(spec, spectral.Params{Dim: min(int(o["start-dim"]), spec.Settings.Dim), Passes: int(o["start-passes"]), Context: int(o["start-context"])})
	},
}

func defaults(_ model.Settings, corpus model.Corpus) model.Settings {
	epochs := min(max(3*math.Sqrt(200_000/float64(max(corpus.Distinct, 1))), 2), 20)
	return model.Settings{Dim: 256, Epochs: int(math.Round(epochs)), Batch: 128, Rate: 0.3, Rounds: 1}
}

type contrast struct {
	spec  model.Spec
	words *spectral.Words
	grams *grams
	// rows holds the words' own rows, then the n-grams'. squares holds Adagrad's sum for each.
	rows, squares model.Table
	weights       []float32
	team          *kernel.Team
	step
}

func (m *contrast) opt(name string) float32 { return float32(m.spec.Settings.Options[name]) }

func newModel(spec model.Spec) *contrast {
	m := &contrast{spec: spec, words: spectral.NewWords(spec.Vocabularies), team: kernel.NewTeam(spec.Threads)}
	m.grams = m.newGrams()
	rows := m.words.Len() + len(m.grams.keys)
	m.rows = model.NewTable("rows", rows, spec.Settings.Dim, optim.Rule{Gain: 1, Power: 0.5})
	m.squares = model.NewTable("squares", rows, 1, optim.Mean)
	power := float64(m.opt("idf"))
	for _, idf := range m.words.IDF {
		m.weights = append(m.weights, float32(math.Pow(float64(idf), power)))
	}
	m.scratch = make([]scratch, m.team.Threads())
	return m
}

func (m *contrast) Tables() []model.Table { return []model.Table{m.rows, m.squares} }

func (m *contrast) Init(from model.Origin) {
	dim := m.rows.Cols
	spectral.Signs(m.rows.Data[:m.words.Len()*dim], m.opt("noise")/sqrt(float32(dim)), rand.NewPCG(m.spec.Settings.Seed, 1))
	squares := m.opt("squares")
	for i := range m.squares.Data {
		m.squares.Data[i] = squares
	}
	if from.Start != nil {
		start, size := spectral.Vectors(m.spec, from.Start), m.opt("start")
		for word := range start.Rows {
			kernel.Axpy(m.rows.Row(word)[:start.Cols], size, start.Row(word))
		}
	}
}

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }
