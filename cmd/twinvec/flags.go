package main

import (
	"fmt"
	"strings"

	"github.com/twinvec/twinvec/io/langcode"
)

// langValue is a flag that holds a language code, in its normal form.
type langValue string

func (l *langValue) String() string { return string(*l) }
func (l *langValue) Type() string   { return "LANG" }

func (l *langValue) Set(value string) error {
	code, err := langcode.Parse(value)
	*l = langValue(code)
	return err
}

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
	p.Lang, err = langcode.Parse(lang)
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
