// Package space answers questions about trained vectors: what a word or a
// document is near, in its own language or in another.
package space

import (
	"fmt"
	"strings"

	"github.com/twinvec/twinvec/model/text"
	"github.com/twinvec/twinvec/model/vocab"
)

// Space holds the word vectors of several languages. It is safe for concurrent use.
type Space struct {
	Dim       int
	Tokeniser text.Tokeniser
	Languages []*Language
	// Subwords gives vectors to words outside the vocabularies. It is nil for models without n-grams.
	Subwords *Subwords
}

// Language is one language's vocabulary, with a row of Vectors for each word.
type Language struct {
	*vocab.Vocabulary
	Vectors []float32
}

// Vector returns a view of a word's vector.
func (l *Language) Vector(id int32) []float32 {
	dim := len(l.Vectors) / l.Len()
	return l.Vectors[int(id)*dim : int(id+1)*dim]
}

// Language returns the language with this code.
func (s *Space) Language(code string) (*Language, error) {
	var codes []string
	for _, language := range s.Languages {
		if language.Lang == code {
			return language, nil
		}
		codes = append(codes, language.Lang)
	}
	return nil, fmt.Errorf("the model has no language %q; it has %s", code, strings.Join(codes, ", "))
}
