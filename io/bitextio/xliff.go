package bitextio

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"io/fs"
	"strings"
)

// xliffFile reads XLIFF 1 (file > body > group > trans-unit) and 2 (file > group > unit > segment).
// Each segment is a unit, numbered from 1. Suggestions, notes and earlier versions are left out.
type xliffFile struct {
	*xmlFile
	number int
	visit  func(unit) error
}

// xliffScope is what an element inherits from those around it.
type xliffScope struct {
	source, target string
	locked         bool
}

func scanXLIFF(fsys fs.FS, name, encoding string, visit func(unit) error) error {
	return walkXML(fsys, name, encoding, "xliff", func(x *xmlFile, root xml.StartElement) error {
		f := xliffFile{xmlFile: x, visit: visit}
		return f.element(root, xliffScope{source: unnamedSource, target: unnamedTarget})
	})
}

func (f *xliffFile) element(e xml.StartElement, in xliffScope) error {
	in.source = cmp.Or(attribute(e, "source-language"), attribute(e, "srcLang"), in.source)
	in.target = cmp.Or(attribute(e, "target-language"), attribute(e, "trgLang"), in.target)
	if translate := attribute(e, "translate"); translate != "" {
		in.locked = translate == "no"
	}
	switch e.Name.Local {
	case "xliff", "file", "body", "group", "unit":
		return f.children(func(child xml.StartElement) error { return f.element(child, in) })
	case "trans-unit", "segment":
		if attribute(e, "restype") != "x-gettext-domain-header" {
			return f.translation(in)
		}
	}
	return nil
}

func (f *xliffFile) translation(in xliffScope) error {
	var source, segmented, target xliffText
	skip := ""
	err := f.unit(func(e xml.StartElement) error {
		switch e.Name.Local {
		case "source":
			return source.read(f.xmlFile)
		case "seg-source":
			return segmented.read(f.xmlFile)
		case "target":
			if in.target == unnamedTarget {
				in.target = cmp.Or(attribute(e, "lang"), in.target)
			}
			skip = xliffSkip(attribute(e, "state"), attribute(e, "state-qualifier"))
			return target.read(f.xmlFile)
		}
		return nil
	})
	if err != nil {
		return err
	}
	if in.locked {
		skip = Untranslated
	}
	if len(segmented.ids) == 0 || len(target.ids) == 0 {
		return f.emit(in, source.whole, target.whole, skip)
	}
	for _, id := range segmented.ids {
		if err := f.emit(in, segmented.segments[id], target.segments[id], skip); err != nil {
			return err
		}
	}
	return nil
}

// xliffSkip reads a target's state. Weblate writes PO's fuzzy flag as needs-translation.
// The state "new" says nothing, since people fill in such targets and leave it.
func xliffSkip(state, qualifier string) string {
	if state == "needs-translation" || strings.HasPrefix(state, "needs-") && qualifier == "fuzzy-match" {
		return Fuzzy
	}
	return ""
}

func (f *xliffFile) emit(in xliffScope, source, target []byte, skip string) error {
	f.number++
	u := unit{line: f.number, segments: []segment{{in.source, source}}, skip: skip}
	if len(bytes.TrimSpace(target)) > 0 {
		u.segments = append(u.segments, segment{in.target, target})
	}
	return f.visit(u)
}

// xliffText is a source or a target, and the sentences that <mrk mtype="seg"> marks in it.
type xliffText struct {
	whole    []byte
	ids      []string
	segments map[string][]byte
}

func (t *xliffText) read(x *xmlFile) (err error) {
	t.whole, err = x.appendText(t.whole, func(e xml.StartElement, text []byte) {
		if attribute(e, "mtype") != "seg" {
			return
		}
		if t.segments == nil {
			t.segments = map[string][]byte{}
		}
		id := attribute(e, "mid")
		t.ids, t.segments[id] = append(t.ids, id), text
	})
	return err
}
