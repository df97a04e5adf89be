package testenv

import (
	"math/rand/v2"
	"os"
	"strings"
	"testing"
)

// Corpus is line-aligned text by language code.
type Corpus map[string][]string

// MadeUp returns pairs in made-up languages that translate each other word for
// word. Word gives the dictionary, which is the same for every seed.
func MadeUp(seed uint64, pairs int, langs ...string) Corpus {
	random := rand.New(rand.NewPCG(seed, 0))
	meanings, corpus := rand.NewZipf(random, 1.1, 8, 599), Corpus{}
	for range pairs {
		sentence := make([]int, 4+random.IntN(14))
		for i := range sentence {
			sentence[i] = int(meanings.Uint64())
		}
		for _, lang := range langs {
			var words []string
			for _, meaning := range sentence {
				words = append(words, Word(lang, meaning))
			}
			corpus[lang] = append(corpus[lang], strings.Join(words, " "))
		}
	}
	return corpus
}

// Word returns a made-up language's word for a meaning. Low meanings are the frequent ones.
func Word(lang string, meaning int) string {
	letters := rand.New(rand.NewPCG(uint64(meaning), uint64(lang[0])<<8|uint64(lang[1])))
	word := make([]byte, 5+meaning%5)
	for i := range word {
		word[i] = byte('a' + letters.IntN(26))
	}
	return string(word)
}

// Write writes a file for each language, named stem and the language's code.
func (c Corpus) Write(t testing.TB, stem string) {
	t.Helper()
	for lang, lines := range c {
		if err := os.WriteFile(stem+"."+lang, []byte(strings.Join(lines, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}
