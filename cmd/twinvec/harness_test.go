package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// asCommand makes the test binary run the real main, which saves linking Beam twice.
const asCommand = "TWINVEC_TEST_AS_COMMAND"

// sharedDir holds what several tests use, and is removed after the last.
var sharedDir string

func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		main()
	}
	var err error
	if sharedDir, err = os.MkdirTemp("", "twinvec-test"); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer func() { _ = os.RemoveAll(sharedDir) }()
	m.Run()
}

// outcome is what a finished twinvec process left behind.
type outcome struct {
	stdout, stderr string
	exit           int
}

// command returns a twinvec process that has not started, for tests that set its folder or signal it.
func command(t testing.TB, args ...string) *exec.Cmd {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), self, args...)
	cmd.Env = append(os.Environ(), asCommand+"=1")
	return cmd
}

// runCommand runs a process from command to its end.
func runCommand(t testing.TB, cmd *exec.Cmd) outcome {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatal(err)
	}
	return outcome{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// run runs twinvec with an empty stdin.
func run(t testing.TB, args ...string) outcome {
	t.Helper()
	return runWithInput(t, "", args...)
}

func runWithInput(t testing.TB, stdin string, args ...string) outcome {
	t.Helper()
	cmd := command(t, args...)
	cmd.Stdin = strings.NewReader(stdin)
	return runCommand(t, cmd)
}

// ok stops the test unless the process succeeded.
func (o outcome) ok(t testing.TB) outcome {
	t.Helper()
	if o.exit != 0 {
		t.Fatalf("exit status %d\n%s", o.exit, o.stderr)
	}
	return o
}

// fails checks that the process failed, and that its last line is an error with all of these parts.
func (o outcome) fails(t testing.TB, parts ...string) {
	t.Helper()
	last := o.stderr[strings.LastIndex(strings.TrimSuffix(o.stderr, "\n"), "\n")+1:]
	if o.exit != exitFailed || !strings.HasPrefix(last, "twinvec: ") {
		t.Fatalf("want a one-line error, got exit status %d\n%s", o.exit, o.stderr)
	}
	for _, part := range parts {
		if !strings.Contains(last, part) {
			t.Errorf("the error lacks %q: %s", part, last)
		}
	}
}

// rows reads stdout as TSV, and returns each row's cells by their column's name.
func (o outcome) rows(t testing.TB) []map[string]string {
	t.Helper()
	lines := strings.Split(strings.TrimSuffix(o.stdout, "\n"), "\n")
	columns := strings.Split(lines[0], "\t")
	var rows []map[string]string
	for _, line := range lines[1:] {
		cells, row := strings.Split(line, "\t"), map[string]string{}
		if len(cells) != len(columns) {
			t.Fatalf("row %q does not match the header %q", line, lines[0])
		}
		for i, cell := range cells {
			row[columns[i]] = cell
		}
		rows = append(rows, row)
	}
	return rows
}

// writeFile writes a file into dir and returns its path.
func writeFile(t testing.TB, dir, name, content string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func readFile(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

var demoOnce struct {
	sync.Once
	outcome
}

// demoModel returns the folder of an English-German model that is trained once. Do not change it.
func demoModel(t testing.TB) string {
	t.Helper()
	folder := filepath.Join(sharedDir, "demo-model")
	demoOnce.Do(func() { demoOnce.outcome = run(t, "demo", "--out", folder) })
	demoOnce.ok(t)
	return folder
}
