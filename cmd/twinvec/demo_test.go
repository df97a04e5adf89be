package main

import (
	"os"
	"strings"
	"testing"
)

func TestDemoLeavesNothingBehind(t *testing.T) {
	cmd := command(t, "demo")
	cmd.Dir = t.TempDir()
	cmd.Env = append(cmd.Env, "TMPDIR="+cmd.Dir)
	got := runCommand(t, cmd).ok(t)
	if !strings.Contains(got.stderr, "model-written") || !strings.Contains(got.stdout, "cldc en-de") {
		t.Errorf("want a note on the sample and an accuracy, got\n%s%s", got.stderr, got.stdout)
	}
	if left, _ := os.ReadDir(cmd.Dir); len(left) > 0 {
		t.Errorf("the demo left %v", left)
	}
}

func TestDemoModelTranslates(t *testing.T) {
	got := run(t, "translate", demoModel(t), "--from", "en", "--to", "de", "rain", "goalkeeper").ok(t).stdout
	if !strings.Contains(got, "regen") || !strings.Contains(got, "torwart") {
		t.Errorf("got\n%s", got)
	}
}
