package transforms_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/testing/passert"

	"github.com/twinvec/twinvec/internal/testenv"
	"github.com/twinvec/twinvec/runners"
	"github.com/twinvec/twinvec/transforms"
)

// benchJobs times building and running a job over a tenth of the rows and over all, on each
// local runner. An untimed job loads the model first, as a worker in use would have it.
func benchJobs(b *testing.B, all int, build func(s beam.Scope, model string, rows int) (beam.PCollection, error)) {
	b.Helper()
	model := testenv.BenchModel(b)
	for _, runner := range runners.Local() {
		job := func(b *testing.B, rows int) {
			p, s := beam.NewPipelineWithRoot()
			output, err := build(s, model, rows)
			if err == nil {
				passert.NonEmpty(s, output)
				err = runner.Run(b.Context(), "bench", p)
			}
			if err != nil {
				b.Fatal(err)
			}
		}
		for _, rows := range []int{all / 10, all} {
			b.Run(fmt.Sprintf("%s/%d", runner, rows), func(b *testing.B) {
				job(b, all/10)
				for b.Loop() {
					job(b, rows)
				}
				testenv.ReportRows(b, rows)
			})
		}
	}
}

// keyed returns so many values under a key, repeating them if they are too few.
func keyed[T any](s beam.Scope, values []T, rows int) beam.PCollection {
	return beam.AddFixedKey(s, beam.CreateList(s, slices.Repeat(values, rows/len(values)+1)[:rows]))
}

// keys drops a transform's results, which are then never encoded.
func keys(s beam.Scope, results beam.PCollection, err error) (beam.PCollection, error) {
	if err != nil {
		return results, err
	}
	return beam.DropValue(s, results), nil
}

func BenchmarkEmbed(b *testing.B) {
	texts := testenv.EvalLines(b, "retrieval/en-fr.fr")
	benchJobs(b, 25_000, func(s beam.Scope, model string, rows int) (beam.PCollection, error) {
		vectors, err := transforms.Embed(s, keyed(s, texts, rows), transforms.EmbedParams{Model: model, Lang: "fr"})
		return keys(s, vectors, err)
	})
}

func BenchmarkClassify(b *testing.B) {
	texts := testenv.EvalColumn(b, "topics/fr.test.tsv", 1)
	benchJobs(b, 25_000, func(s beam.Scope, model string, rows int) (beam.PCollection, error) {
		labels, err := transforms.Classify(s, keyed(s, texts, rows), transforms.ClassifyParams{Model: model, Lang: "fr"})
		return keys(s, labels, err)
	})
}

func BenchmarkScore(b *testing.B) {
	en, fr := testenv.EvalLines(b, "retrieval/en-fr.en"), testenv.EvalLines(b, "retrieval/en-fr.fr")
	pairs := make([]transforms.TextPair, len(en))
	for i := range pairs {
		pairs[i] = transforms.TextPair{A: en[i], B: fr[i]}
	}
	benchJobs(b, 25_000, func(s beam.Scope, model string, rows int) (beam.PCollection, error) {
		verdicts, err := transforms.Score(s, keyed(s, pairs, rows), transforms.ScoreParams{Model: model, LangA: "en", LangB: "fr"})
		return keys(s, verdicts, err)
	})
}

// BenchmarkMine counts the sentences of one side as rows. It repeats none, since repeats are searched once.
func BenchmarkMine(b *testing.B) {
	en, fr := testenv.EvalLines(b, "retrieval/en-fr.en"), testenv.EvalLines(b, "retrieval/en-fr.fr")
	benchJobs(b, len(en), func(s beam.Scope, model string, rows int) (beam.PCollection, error) {
		return transforms.Mine(s, beam.CreateList(s, en[:rows]), beam.CreateList(s, fr[:rows]), transforms.MineParams{Model: model, LangA: "en", LangB: "fr"})
	})
}
