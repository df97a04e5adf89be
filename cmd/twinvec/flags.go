package main

import (
	"fmt"
	"strings"
)

// langPath is a file in a given language, written LANG=PATH. It is also a flag.
type langPath struct{ Lang, Path string }

func (p *langPath) Type() string { return "LANG=PATH" }

func (p *langPath) String() string {
	if p.Path == "" {
		return ""
	}
	return p.Lang + "=" + p.Path
}

func (p *langPath) Set(value string) (err error) {
	lang, path, _ := strings.Cut(value, "=")
	if path == "" {
		return fmt.Errorf("%q must be LANG=PATH, such as en=texts.txt", value)
	}
	p.Path = path
	p.Lang, err = parseLanguage(lang)
	return err
}

// langPaths is a LANG=PATH flag that may be repeated.
type langPaths []langPath

func (ps *langPaths) Type() string { return "LANG=PATH" }

func (ps *langPaths) String() string {
	var values []string
	for _, p := range *ps {
		values = append(values, p.String())
	}
	return strings.Join(values, ",")
}

func (ps *langPaths) Set(value string) error {
	var p langPath
	if err := p.Set(value); err != nil {
		return err
	}
	*ps = append(*ps, p)
	return nil
}

// checkShare refuses a flag's value outside 0 to 1, such as a percentage.
func checkShare(flag string, value float32) error {
	if inRange := value >= 0 && value <= 1; !inRange {
		return fmt.Errorf("--%s is %g, but must be from 0 to 1", flag, value)
	}
	return nil
}
