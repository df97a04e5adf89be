package runners

import (
	"errors"
	"regexp"
	"strings"
)

// Beam puts these before the error that a DoFn returned, and before its panic.
// Every runner passes that text on, wrapped in its own.
var (
	doFnFailed   = regexp.MustCompile(`DoFn\[UID:.*\] failed:\n(.*)`)
	doFnPanicked = regexp.MustCompile(`(panic: .*?)(?: goroutine \d+ \[|\n|$)`)
)

// doFnCause finds our own code's failure in a job's, which is mostly a dump of its plan.
func doFnCause(text string) (string, bool) {
	for _, pattern := range []*regexp.Regexp{doFnFailed, doFnPanicked} {
		if all := pattern.FindAllStringSubmatch(text, -1); all != nil {
			return all[len(all)-1][1], true
		}
	}
	return "", false
}

// cause reduces a failed job's error to one line.
func cause(err error) error {
	if err == nil {
		return nil
	}
	if line, ok := doFnCause(err.Error()); ok {
		return errors.New(line)
	}
	// Beam's own errors give the context first.
	const causedBy = "caused by:\n"
	text := err.Error()
	if i := strings.LastIndex(text, causedBy); i >= 0 {
		text = text[i+len(causedBy):]
	}
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return errors.New(line)
}
