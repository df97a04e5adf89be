package bitextio

import (
	"cmp"
	"encoding/xml"
	"io/fs"
	"strings"
)

// scanTMX reads TMX 1.1 to 1.4: tmx > body > tu > tuv > seg. Units are numbered from 1.
func scanTMX(fsys fs.FS, name, encoding string, visit func(unit) error) error {
	number, original := 0, ""
	return walkXML(fsys, name, encoding, "tmx", func(x *xmlFile, _ xml.StartElement) error {
		return x.children(func(part xml.StartElement) error {
			if part.Name.Local == "header" {
				original = attribute(part, "srclang")
				return nil
			}
			return x.children(func(tu xml.StartElement) error {
				if tu.Name.Local != "tu" {
					return nil
				}
				segments, err := tmxSegments(x, cmp.Or(attribute(tu, "srclang"), original))
				if err != nil {
					return err
				}
				number++
				return visit(unit{line: number, segments: segments})
			})
		})
	})
}

func tmxSegments(x *xmlFile, original string) (segments []segment, err error) {
	err = x.unit(func(tuv xml.StartElement) error {
		if tuv.Name.Local != "tuv" {
			return nil
		}
		// This is xml:lang, or plain lang before TMX 1.3.
		s := segment{tag: attribute(tuv, "lang")}
		err := x.children(func(e xml.StartElement) (err error) {
			if e.Name.Local == "seg" {
				s.text, err = x.appendText(s.text, nil)
			}
			return err
		})
		segments = append(segments, s)
		if strings.EqualFold(s.tag, original) && !strings.EqualFold(segments[0].tag, original) {
			segments[0], segments[len(segments)-1] = s, segments[0]
		}
		return err
	})
	return segments, err
}
