// Package testenv finds what some tests need beyond Go, and skips them with a
// reason where it is absent.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// start is read before any test changes the working directory.
var start, _ = os.Getwd()

// Root returns the module's root folder.
func Root(t testing.TB) string {
	t.Helper()
	for dir := start; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	t.Fatalf("no go.mod above %s", start)
	return ""
}

// Shared returns the absolute path of rel in the folder "shared" beside the module.
func Shared(t testing.TB, rel string) string {
	t.Helper()
	path := filepath.Join(Root(t), "..", "shared", rel)
	if _, err := os.Stat(path); err != nil {
		t.Skipf("needs ../shared/%s, which is not part of the repository", rel)
	}
	return path
}

// Program returns the path of a program on PATH.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		t.Skipf("needs %s on PATH", name)
	}
	return path
}

// Python returns the interpreter that TWINVEC_PYTHON names.
func Python(t testing.TB) string {
	t.Helper()
	return setting(t, "TWINVEC_PYTHON", "a Python with numpy, gensim and scikit-learn")
}

// setting returns an environment variable, and skips the test without it.
func setting(t testing.TB, name, want string) string {
	t.Helper()
	value := os.Getenv(name)
	if value == "" {
		t.Skipf("needs %s set to %s", name, want)
	}
	return value
}
