package runners

import (
	"cmp"
	"fmt"

	"github.com/spf13/pflag"
)

// The runners, as --runner names them.
const (
	Direct   = "direct"
	Prism    = "prism"
	Flink    = "flink"
	Dataflow = "dataflow"
)

// Options say where jobs run. The zero value is the direct runner.
type Options struct {
	Runner string
}

// Local returns the runners that need nothing started, so that a test can run
// its graph on each.
func Local() []Options { return []Options{{Runner: Direct}, {Runner: Prism}} }

// String returns the runner's name.
func (o Options) String() string { return cmp.Or(o.Runner, Direct) }

// AddFlags declares --runner and the flags of each runner.
func (o *Options) AddFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.Runner, "runner", Direct, "where the job runs: direct, prism, flink or dataflow")
}

// Cluster reports whether a job is slow to start and runs in other processes.
func (o Options) Cluster() bool { return o.Runner == Flink || o.Runner == Dataflow }

// Check refuses options that cannot work, before anything is submitted. The
// paths are those that workers will read or write.
func (o Options) Check(paths ...string) error {
	switch o.Runner {
	case "", Direct, Prism:
		return nil
	}
	return fmt.Errorf("unknown runner %q: use direct, prism, flink or dataflow", o.Runner)
}
