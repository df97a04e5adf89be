package testenv

import (
	"os"
	"testing"

	"github.com/twinvec/twinvec/internal/sample"
)

// Sample returns a temporary folder that holds the files of [sample.FS].
func Sample(t testing.TB) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(dir, sample.FS); err != nil {
		t.Fatal(err)
	}
	return dir
}
