// Package contrast is the default model. A word's vector has three parts:
//
//   - Its own row starts from the spectral solution. It learns to make a sentence's tf-idf sum pick
//     the translation from a batch (softmax.go), and to lie near the words it is aligned with (align.go).
//   - Its topic is the mean of the passages that it occurs in (topics.go).
//   - Its spelling is the mean of the words that share character n-grams with it (spelling.go).
//
// Only the first is trained. The other two are averages of it, which cost one pass and none.
package contrast

import (
	"math"

	"github.com/twinvec/twinvec/model"
	"github.com/twinvec/twinvec/model/kernel"
	"github.com/twinvec/twinvec/model/optim"
	"github.com/twinvec/twinvec/model/spectral"
)

func option(name string, value float64) model.Option {
	return model.Option{Name: name, Help: name, Default: value, Min: -1e9, Max: 1e9}
}

// Definition describes the model to the dataflow.
var Definition = model.Definition{
	Name:         "contrast",
	Summary:      "contrastive subword model: the best vectors in the least time",
	Multilingual: true,
	Mono:         true,
	Options: []model.Option{
		{Name: "topic", Help: "weight of a word's passages: more helps classification, less helps finding translations", Default: 1, Max: 100},
		{Name: "spelling", Help: "weight of the words that are spelt alike", Default: 1.25, Max: 100},
		{Name: "alignment", Help: "weight of the loss on aligned words", Default: 0.04, Max: 100},
		{Name: "scale", Help: "factor on the cosines in the softmax", Default: 7, Min: 1, Max: 40},
		option("x-passes", 3), option("x-start", 0.4), option("x-squares", 0.3), option("x-idf", 1), option("x-cidf", 1), option("x-passage", 8), option("x-shrink", 1.5),
		option("x-gain", 1), option("x-power", 0.75), option("x-momentum", 0), option("x-lo", 5), option("x-hi", 5), option("x-half", 50), option("x-prior", 3),
		option("x-link-from", 0.1), option("x-link-all", 0), option("x-old", 0.1), option("x-sample", 0),
	},
	Defaults: defaults,
	New:      func(spec model.Spec) (model.Model, error) { return newModel(spec), nil },
	Start: func(spec model.Spec) model.Starter {
		return spectral.New(spec, spectral.Params{Dim: spec.Settings.Dim, Passes: int(spec.Settings.Options["x-passes"]), Context: 1})
	},
}

func defaults(_ model.Settings, corpus model.Corpus) model.Settings {
	epochs := min(max(2*math.Sqrt(200_000/float64(max(corpus.Distinct, 1))), 2), 20)
	if corpus.Continued {
		epochs /= 2
	}
	return model.Settings{Dim: 384, Epochs: int(math.Round(epochs)), Batch: 128, Rate: 0.3, Rounds: 1}
}

type contrast struct {
	spec  model.Spec
	words *spectral.Words
	// rows has each word's own row, and squares its sum for Adagrad.
	rows, squares model.Table
	// topics has the weighted sum of each word's passages, and seen the sum of the weights.
	topics, seen model.Table
	weights      []float32
	team         *kernel.Team
	step
}

func (m *contrast) option(name string) float32 { return float32(m.spec.Settings.Options[name]) }

func newModel(spec model.Spec) *contrast {
	words, dim := spectral.NewWords(spec.Vocabularies), spec.Settings.Dim
	m := &contrast{
		spec: spec, words: words, team: kernel.NewTeam(spec.Threads),
		rows:    model.NewTable("rows", words.Len(), dim, optim.Rule{}),
		squares: model.NewTable("squares", words.Len(), 1, optim.Mean),
		topics:  model.NewTable("topics", words.Len(), dim, optim.Sum),
		seen:    model.NewTable("seen", words.Len(), 1, optim.Sum),
	}
	m.rows.Merge = optim.Rule{Gain: m.option("x-gain"), Power: m.option("x-power"), Momentum: m.option("x-momentum")}
	for _, idf := range m.words.IDF {
		m.weights = append(m.weights, float32(math.Pow(float64(idf), spec.Settings.Options["x-idf"])))
	}
	m.plans, m.scratch = make([]plan, m.team.Threads()), make([]scratch, m.team.Threads())
	return m
}

func (m *contrast) Tables() []model.Table { return []model.Table{m.rows, m.squares, m.topics, m.seen} }

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }
