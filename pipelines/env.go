// Package pipelines holds twinvec's whole jobs: train, evaluate, predict and score.
// Each builds Beam graphs from the transforms, and skips the stages whose output exists.
package pipelines

import (
	"fmt"
	"io"

	"github.com/twinvec/twinvec/runners"
)

// Env says where and how a job runs. It never changes a result.
type Env struct {
	Runner runners.Options
	// Threads is how many threads a DoFn may use; 0 means all of the worker's cores.
	Threads int
	// Log receives lines about the job's course. It may be nil.
	Log io.Writer
}

func (e Env) logf(format string, args ...any) {
	if e.Log != nil {
		_, _ = fmt.Fprintf(e.Log, format+"\n", args...) // a lost progress line must not fail the job
	}
}
