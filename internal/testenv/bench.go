package testenv

import (
	"os"
	"strings"
	"testing"
)

// BenchModel returns the model folder that TWINVEC_BENCH_MODEL names.
func BenchModel(t testing.TB) string {
	t.Helper()
	return setting(t, "TWINVEC_BENCH_MODEL", "the absolute path of a model of en and fr with a fitted classifier")
}

// EvalLines returns the lines of a file in ../shared/data/eval.
func EvalLines(t testing.TB, name string) []string {
	t.Helper()
	data, err := os.ReadFile(Shared(t, "data/eval/"+name))
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSuffix(string(data), "\n"), "\n")
}

// EvalColumn returns a column of a TSV file in ../shared/data/eval.
func EvalColumn(t testing.TB, name string, column int) []string {
	t.Helper()
	cells := EvalLines(t, name)
	for i, line := range cells {
		cells[i] = strings.Split(line, "\t")[column]
	}
	return cells
}

// ReportRows reports the rate of a finished benchmark that took so many rows in each iteration.
func ReportRows(b *testing.B, rows int) {
	b.ReportMetric(float64(rows)*float64(b.N)/b.Elapsed().Seconds(), "rows/s")
}
