// Package match tells which sentences translate each other: it scores the pairs
// of a corpus, and mines pairs from unaligned text.
//
// Both rest on matching each word with its nearest on the other side, which
// separates a translation from a sentence on the same topic far better than the
// cosine of two sentence vectors does. Their weights are logistic regressions,
// fitted on German news and on French Europarl text.
package match

import (
	"math"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/twinvec/twinvec/model/kernel"
	"github.com/twinvec/twinvec/model/space"
)

// Likely is the score from which a pair is more likely a translation than not.
const Likely = 0.5

// Verdict says how likely a pair is a translation.
type Verdict struct {
	// Score is from 0 to 1.
	Score float32 `json:"score"`
	// Reason says why Score is below Likely, and is otherwise empty.
	Reason string `json:"reason,omitempty"`
}

// The reasons for a low score.
const (
	Empty   = "empty side"
	Copy    = "untranslated copy"
	Numbers = "numbers disagree"
	Length  = "lengths disagree"
	Meaning = "words do not match"
)

// Scorer scores pairs of two languages, each pair on its own. It is safe for concurrent use.
type Scorer struct {
	space     *space.Space
	languages [2]*space.Language
	scale     scale
	scratch   sync.Pool
}

type scratch struct {
	sides   [2]sentence
	cosines []float32
}

// NewScorer returns a scorer for pairs whose first side is in a, and the second in b.
func NewScorer(s *space.Space, a, b *space.Language) *Scorer {
	words := [2]kernel.Mat{space.Unit(s.Matrix(a)), space.Unit(s.Matrix(b))}
	first, second := words[0], words[1]
	// The order of the two languages must not change a score.
	if b.Lang < a.Lang {
		first, second = second, first
	}
	var whitening kernel.Packed
	whitening.Pack(whiten(kernel.NewTeam(1), first, second), 0)
	scorer := &Scorer{space: s, languages: [2]*space.Language{a, b}, scale: newScale(first, second)}
	idf := [2]space.Weighting{a.Weighting(), b.Weighting()}
	scorer.scratch.New = func() any {
		work := new(scratch)
		for side, language := range scorer.languages {
			work.sides[side] = sentence{
				space: s, language: language, idf: idf[side], words: words[side], whitening: &whitening,
				bag: s.NewBag(language), composed: space.NewMatrix(1, s.Dim),
			}
		}
		return work
	}
	return scorer
}

// Score judges one pair.
func (s *Scorer) Score(a, b string) Verdict { return s.weigh(a, b).verdict() }

// ScoreAll judges each pair.
func (s *Scorer) ScoreAll(team *kernel.Team, pairs [][2]string) []Verdict {
	verdicts := make([]Verdict, len(pairs))
	space.Each(team, len(pairs), func(i int) { verdicts[i] = s.Score(pairs[i][0], pairs[i][1]) })
	return verdicts
}

// evidence is all that is known of a pair.
type evidence struct {
	// matched is the share of words with a counterpart, on the side that has fewer. The other has imbalance more.
	matched, imbalance float32
	// stretch is the log of the ratio of the lengths, beyond what languages differ by.
	stretch float32
	// fault is Empty, Copy, Numbers or "".
	fault string
}

func (s *Scorer) weigh(a, b string) (e evidence) {
	const (
		copiedShare = 0.85
		// A few letters more mean nothing in a short text.
		slack, usualStretch = 10, 0.2
		// A side that is short and also stops in mid-sentence was most likely cut.
		brokenOff = 3
	)
	work := s.scratch.Get().(*scratch)
	defer s.scratch.Put(work)
	x, y := &work.sides[0], &work.sides[1]
	x.read(a)
	y.read(b)
	if len(x.hashes) == 0 || len(y.hashes) == 0 {
		return evidence{fault: Empty}
	}
	if same := work.align(); float32(same) >= copiedShare*float32(max(len(x.hashes), len(y.hashes))) {
		return evidence{fault: Copy}
	}
	if numbersDisagree(a, b) {
		e.fault = Numbers
	}
	ofA, ofB := x.matched(s.scale), y.matched(s.scale)
	e.matched, e.imbalance = min(ofA, ofB), max(ofA-ofB, ofB-ofA)
	inA, inB := letters(a)+slack, letters(b)+slack
	e.stretch = max(float32(math.Log(float64(max(inA, inB)/min(inA, inB))))-usualStretch, 0)
	if inA < inB {
		a, b = b, a
	}
	if endsSentence(a) && !endsSentence(b) {
		e.stretch *= brokenOff
	}
	return e
}

// align finds each word's best match, and returns how many words are spelt the same on both sides, as names are.
func (w *scratch) align() (same int) {
	x, y := &w.sides[0], &w.sides[1]
	w.cosines = slices.Grow(w.cosines[:0], len(x.hashes)*len(y.hashes))
	cosines := kernel.Dense(len(x.hashes), len(y.hashes), w.cosines)
	kernel.Mul(cosines, x.matrix(), y.matrix(), kernel.TransB)
	for i, hash := range x.hashes {
		row := cosines.Row(i)
		if j := slices.Index(y.hashes, hash); j >= 0 {
			row[j] = 1
			same++
		}
		best, columns := int32(0), y.best[:len(row)]
		for j, cosine := range row {
			bits := int32(math.Float32bits(cosine))
			best, columns[j] = max(best, bits), max(columns[j], bits)
		}
		x.best[i] = best
	}
	return same
}

func (e evidence) verdict() Verdict {
	if e.fault == Empty || e.fault == Copy {
		return Verdict{0, e.fault}
	}
	// The bias assumes two good pairs for each bad one.
	score := logistic(-4.1 + 19.4*e.matched - 12.7*e.imbalance - 6.1*e.stretch)
	switch {
	case e.fault == Numbers && score >= Likely:
		return Verdict{score / 10, Numbers}
	case e.fault == Numbers:
		return Verdict{score / 10, Meaning}
	case score >= Likely:
		return Verdict{Score: score}
	case e.stretch > 0.25:
		return Verdict{score, Length}
	}
	return Verdict{score, Meaning}
}

func endsSentence(text string) bool {
	last, _ := utf8.DecodeLastRuneInString(strings.TrimRightFunc(text, func(r rune) bool {
		return unicode.In(r, unicode.White_Space, unicode.Quotation_Mark, unicode.Pe)
	}))
	return unicode.Is(unicode.Sentence_Terminal, last)
}

func logistic(x float32) float32 { return float32(1 / (1 + math.Exp(-float64(x)))) }
