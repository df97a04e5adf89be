// Package text turns raw text into the normalised words that models see.
package text

import (
	"bytes"
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Tokeniser lowercases, drops punctuation and turns digits into 0.
// It is stored with a model, so that queries match training.
type Tokeniser struct {
	// Version changes whenever the rules would give other words for the same text.
	Version int `json:"version"`
}

// Default returns the tokeniser that new models use.
func Default() Tokeniser { return Tokeniser{Version: 1} }

// Append appends the text's words to dst, each followed by one space.
func (t Tokeniser) Append(dst, text []byte) []byte {
	inWord := false
	for _, r := range string(norm.NFC.Bytes(text)) {
		switch {
		case unicode.IsDigit(r):
			dst, inWord = append(dst, '0'), true
		case unicode.IsLetter(r) || unicode.IsNumber(r) || inWord && unicode.IsMark(r):
			dst, inWord = utf8.AppendRune(dst, unicode.ToLower(r)), true
		case inWord:
			dst, inWord = append(dst, ' '), false
		}
	}
	if inWord {
		dst = append(dst, ' ')
	}
	return dst
}

// Words returns the text's words.
func (t Tokeniser) Words(text string) []string {
	return strings.Fields(string(t.Append(nil, []byte(text))))
}

// Split yields the words that Append wrote, as views of its result.
func Split(words []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for {
			end := bytes.IndexByte(words, ' ')
			if end < 0 || !yield(words[:end]) {
				return
			}
			words = words[end+1:]
		}
	}
}
