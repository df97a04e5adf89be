// Package runners runs a Beam pipeline on the direct runner, prism, Flink or
// Dataflow, quietly, until it ends or its context is cancelled, and reports a
// failure as its cause alone.
package runners

import (
	"context"
	"flag"
	"log/slog"
	"os"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/runners/direct" //nolint:staticcheck // Deprecated, but it alone opens no socket.
	"github.com/apache/beam/sdks/v2/go/pkg/beam/runners/prism"
)

// Init must be the first call in main and in TestMain. In a process that a
// runner started as a worker, it serves that runner and never returns.
func Init() {
	if len(os.Args) > 1 && os.Args[1] == "--worker=true" {
		flag.Parse()
	} else {
		slog.SetDefault(slog.New(slog.DiscardHandler))
	}
	beam.Init()
}

// Run executes p as a job called name and waits for it. If ctx ends first, the
// job is cancelled and the error is ctx's.
func (o Options) Run(ctx context.Context, name string, p *beam.Pipeline) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	var err error
	switch o.Runner {
	case "", Direct:
		_, err = direct.Execute(ctx, p)
	case Prism:
		_, err = prism.Execute(ctx, p)
	default:
		return o.Check()
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return cause(err)
}
