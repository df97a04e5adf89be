package match

import (
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/zeebo/xxh3"

	"github.com/twinvec/twinvec/model/kernel"
	"github.com/twinvec/twinvec/model/space"
)

// mostWords bounds the distinct words of a side that are matched one by one, which takes quadratic time.
const mostWords = 1024

// heaviest caps a word's idf, so that one unmatched name does not outweigh a sentence.
const heaviest = 6

// sentence holds one side of a pair, word by word. It is reused from pair to pair.
type sentence struct {
	space    *space.Space
	language *space.Language
	idf      space.Weighting
	// words holds the vocabulary's vectors after whitening, at unit length.
	words     kernel.Mat
	whitening *kernel.Packed
	bag       *space.Bag
	composed  kernel.Mat

	// Each distinct word has a hash of its spelling, a weight and a row of unit length or of zeros.
	hashes  []uint64
	weights []float32
	rows    []float32
	// best holds the bits of each word's best cosine with the other side. Those of positive numbers sort as the numbers do.
	best []int32
	// pieces are the words of a script that is written without spaces.
	pieces []piece
}

type piece struct {
	place    int
	spelling string
}

var unspaced = []*unicode.RangeTable{unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar}

func (s *sentence) read(text string) {
	s.bag.ReadString(text)
	s.hashes, s.weights, s.rows, s.best = s.hashes[:0], s.weights[:0], s.rows[:0], s.best[:0]
	s.pieces = s.pieces[:0]
	for i, id := range s.bag.IDs[:min(len(s.bag.IDs), mostWords)] {
		row := s.add(s.language.Words[id], s.idf.Words[id], s.bag.Counts[i])
		copy(row, s.words.Row(int(id)))
	}
	for _, word := range s.bag.Unknown {
		if len(s.hashes) < mostWords && !slices.Contains(s.hashes, xxh3.Hash(word)) {
			row := s.add(string(word), s.idf.Unknown, 1)
			s.space.WordVector(s.composed.Data, s.language, string(word))
			kernel.MulPacked(kernel.Dense(1, len(row), row), s.composed, s.whitening, 0)
			space.Normalise(row)
		}
	}
}

// add makes room for a word, and returns its row.
func (s *sentence) add(word string, idf, count float32) []float32 {
	if first, size := utf8.DecodeRuneInString(word); size >= 3 && unicode.In(first, unspaced...) {
		s.pieces = append(s.pieces, piece{len(s.hashes), word})
	}
	s.hashes, s.best = append(s.hashes, xxh3.HashString(word)), append(s.best, 0)
	s.weights = append(s.weights, min(idf, heaviest)*root(count))
	start := len(s.rows)
	s.rows = slices.Grow(s.rows, s.space.Dim)[:start+s.space.Dim]
	return s.rows[start:]
}

// foldPieces passes the match of two neighbouring characters on to each, and counts only the
// characters. Half of such couples straddle two words, and would pass for untranslated text.
func (s *sentence) foldPieces() {
	for _, whole := range s.pieces {
		for _, part := range s.pieces {
			if len(part.spelling) < len(whole.spelling) && strings.Contains(whole.spelling, part.spelling) {
				s.best[part.place], s.weights[whole.place] = max(s.best[part.place], s.best[whole.place]), 0
			}
		}
	}
}

// matched returns the weighted share of the words that have a counterpart.
func (s *sentence) matched(scale scale) float32 {
	s.foldPieces()
	var sum, total float32
	for i, weight := range s.weights {
		sum += weight * scale.strength(math.Float32frombits(uint32(s.best[i])))
		total += weight
	}
	return sum / total
}

func (s *sentence) matrix() kernel.Mat { return kernel.Dense(len(s.hashes), s.space.Dim, s.rows) }

// letters measures the words of a text in Latin letters, of which a syllable's sign is worth several.
func letters(text string) (n float32) {
	for _, r := range text {
		switch {
		case r < unicode.MaxASCII:
			if 'a' <= r|' ' && r|' ' <= 'z' || '0' <= r && r <= '9' {
				n++
			}
		case r < 0x1100:
			if unicode.IsLetter(r) || unicode.IsDigit(r) || r >= 0x900 && unicode.IsMark(r) {
				n++
			}
		case unicode.Is(unicode.Han, r):
			n += 2.8
		case unicode.In(r, unicode.Hangul, unicode.Ethiopic):
			n += 2.2
		case unicode.In(r, unicode.Hiragana, unicode.Katakana):
			n += 1.4
		case unicode.IsLetter(r):
			n++
		}
	}
	return n
}

func root(x float32) float32 { return float32(math.Sqrt(float64(x))) }
