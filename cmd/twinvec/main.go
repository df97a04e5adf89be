// Command twinvec learns one vector space for several languages from translated
// sentences, and puts it to work. Each command has a file of its name in this folder.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/twinvec/twinvec/runners"
)

// Exit statuses. The last two are what a shell reports for SIGINT and SIGPIPE.
const (
	exitFailed      = 1
	exitInterrupted = 130
	exitClosedPipe  = 141
)

// oneLine joins the lines of joined errors and of cobra's suggestions.
var oneLine = strings.NewReplacer("\n\nDid you mean this?\n\t", "; did you mean ", "\n\t", " or ", "\n", "; ")

func main() {
	runners.Init()
	os.Exit(execute())
}

func execute() int {
	// Writing to a closed pipe then fails like any other write, so commands clean up after it.
	signal.Ignore(syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// A second Ctrl-C ends the process at once.
	context.AfterFunc(ctx, stop)

	err := newRoot(&app{stdout: os.Stdout, stderr: os.Stderr}).ExecuteContext(ctx)
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil:
		fmt.Fprintln(os.Stderr, "twinvec: interrupted")
		return exitInterrupted
	case errors.Is(err, errClosedPipe):
		return exitClosedPipe
	}
	fmt.Fprintln(os.Stderr, "twinvec:", printable(oneLine.Replace(strings.TrimSpace(err.Error()))))
	return exitFailed
}
