// Package vocab counts words and keeps the most frequent ones.
package vocab

import "sync"

// Vocabulary is one language's words, the most frequent first. A word's id is its index.
// It is safe for concurrent use, and must not be changed after its first lookup.
type Vocabulary struct {
	Lang  string
	Words []string
	// Counts holds how often each word occurs in the training text, and Docs in how many of its segments.
	// Both are nil for vectors from other tools.
	Counts, Docs []int64
	// Segments and Tokens are the size of that text, words outside the vocabulary included.
	Segments, Tokens int64

	once sync.Once
	ids  map[string]int32
}

// Len returns the number of words.
func (v *Vocabulary) Len() int { return len(v.Words) }

// ID returns a word's id.
func (v *Vocabulary) ID(word string) (int32, bool) {
	id, ok := v.index()[word]
	return id, ok
}

// Lookup is ID for a word held as bytes. It does not allocate.
func (v *Vocabulary) Lookup(word []byte) (int32, bool) {
	id, ok := v.index()[string(word)]
	return id, ok
}

// Coverage returns the share of the training text's tokens that the vocabulary holds.
func (v *Vocabulary) Coverage() float64 {
	var known int64
	for _, count := range v.Counts {
		known += count
	}
	return float64(known) / float64(max(v.Tokens, 1))
}

func (v *Vocabulary) index() map[string]int32 {
	v.once.Do(func() {
		v.ids = make(map[string]int32, len(v.Words))
		// Backwards, so that a word which another tool lists twice keeps its first id.
		for id := len(v.Words) - 1; id >= 0; id-- {
			v.ids[v.Words[id]] = int32(id)
		}
	})
	return v.ids
}
