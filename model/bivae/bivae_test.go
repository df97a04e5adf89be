package bivae

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/twinvec/twinvec/model"
	"github.com/twinvec/twinvec/model/vocab"
)

var small = map[string]float64{"hidden": 16, "lookup": 8}

func testSpec(t testing.TB, dim, batch int, words []int, options map[string]float64) model.Spec {
	settings, err := Definition.Resolve(model.Settings{Dim: dim, Batch: batch, Rate: 0.02, Options: options}, model.Corpus{Pairs: 1000})
	if err != nil {
		t.Fatal(err)
	}
	spec := model.Spec{Settings: settings, Threads: 2}
	for side, n := range words {
		v := &vocab.Vocabulary{Lang: []string{"en", "fr"}[side], Segments: 1000}
		for id := range n {
			v.Words, v.Counts, v.Docs = append(v.Words, fmt.Sprint(v.Lang, id)), append(v.Counts, 10), append(v.Docs, 10)
		}
		spec.Vocabularies = append(spec.Vocabularies, v)
	}
	return spec
}

func newTestModel(t testing.TB, spec model.Spec) *bivae {
	m, err := newModel(spec)
	if err != nil {
		t.Fatal(err)
	}
	m.Init(model.Origin{})
	return m
}

// translations returns pairs in which each id translates to itself.
func translations(n, longest int, word func(*rand.Rand) int32) []model.Pair {
	random, pairs := rand.New(rand.NewPCG(1, 2)), make([]model.Pair, n)
	for i := range pairs {
		ids := make([]int32, 1+random.IntN(longest))
		for at := range ids {
			ids[at] = word(random)
		}
		pairs[i] = model.Pair{Langs: [2]uint8{0, 1}, Sides: [2][]int32{ids, slices.Clone(ids)}}
		slices.Reverse(pairs[i].Sides[1])
	}
	return pairs
}

func below(n int32) func(*rand.Rand) int32 { return func(r *rand.Rand) int32 { return r.Int32N(n) } }

func train(t testing.TB, m *bivae, pairs []model.Pair, from, to float64) model.Loss {
	done := 0
	loss, err := m.Train(t.Context(), model.Window{Pairs: pairs, Seed: 7, From: from, To: to, Done: func(n int) { done += n }})
	if err != nil || !loss.Finite() || done != len(pairs) || int(loss.Pairs) != len(pairs) {
		t.Fatalf("%d of %d pairs done, loss %v, error %v", done, len(pairs), loss, err)
	}
	return loss
}

// BenchmarkStep has the paper's sizes, with sentences and word frequencies like Europarl's.
func BenchmarkStep(b *testing.B) {
	spec := testSpec(b, 40, 128, []int{40000, 50000}, nil)
	spec.Settings.Rate, spec.Threads = 0.001, runtime.GOMAXPROCS(0)
	m := newTestModel(b, spec)
	pairs := translations(128, 56, func(r *rand.Rand) int32 { return int32(math.Pow(40000, math.Pow(r.Float64(), 1.3))) - 1 })
	for b.Loop() {
		train(b, m, pairs, 0, 0)
	}
	b.ReportMetric(float64(b.N*len(pairs))/b.Elapsed().Seconds(), "pairs/s")
}
