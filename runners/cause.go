package runners

import (
	"errors"
	"strings"
)

// cause reduces a failed job's error, which is mostly a dump of its plan, to
// the line that the failing DoFn returned.
func cause(err error) error {
	if err == nil {
		return nil
	}
	text := err.Error()
	if i := strings.LastIndex(text, "failed:\n"); i >= 0 {
		text = text[i+len("failed:\n"):]
	}
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return errors.New(line)
}
