package pipelines

import (
	"path/filepath"
	"testing"

	"github.com/twinvec/twinvec/internal/testenv"
	"github.com/twinvec/twinvec/runners"
)

// BenchmarkTrain is the default training of 75,000 pairs, from the files to the published model.
func BenchmarkTrain(b *testing.B) {
	corpus := testenv.Shared(b, "data/mixed-de-en")
	for _, runner := range runners.Local() {
		b.Run(runner.String(), func(b *testing.B) {
			for b.Loop() {
				if _, err := Train(b.Context(), Env{Runner: runner}, TrainParams{Corpora: []string{corpus}, Out: filepath.Join(b.TempDir(), "m")}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
