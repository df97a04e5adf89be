package contrast

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/twinvec/twinvec/model"
	"github.com/twinvec/twinvec/model/sparse"
)

// A batch is runs of neighbouring pairs in the same languages. Its pairs are each other's negatives.
type batch [][]model.Pair

// batches deals the pairs' runs to batches, in random order.
func (m *contrast) batches(pairs []model.Pair, random *rand.Rand) []batch {
	size := int(m.opt("run"))
	runs := slices.Collect(m.words.Runs(pairs, size, random.IntN(size)))
	random.Shuffle(len(runs), func(i, j int) { runs[i], runs[j] = runs[j], runs[i] })
	slices.SortStableFunc(runs, func(a, b []model.Pair) int { return cmp.Compare(kind(a[0]), kind(b[0])) })
	var batches []batch
	from, held := 0, 0
	for i, run := range runs {
		held += len(run)
		if held >= m.spec.Settings.Batch || i+1 == len(runs) || kind(runs[i+1][0]) != kind(run[0]) {
			batches = append(batches, runs[from:i+1])
			from, held = i+1, 0
		}
	}
	random.Shuffle(len(batches), func(i, j int) { batches[i], batches[j] = batches[j], batches[i] })
	return batches
}

// kind is equal for pairs of the same languages.
func kind(p model.Pair) int {
	if p.Mono() {
		return -1 - int(p.Langs[0])
	}
	return int(p.Langs[0])<<8 | int(p.Langs[1])
}

// A plan is the part of a step that does not depend on the parameters.
type plan struct {
	batches []batch
	// first is each batch's first sentence, and then the number of sentences.
	// A batch has its first sides, then its second sides.
	first []int
	// words are the step's distinct words. bags has a row for each sentence and a column for each of them.
	words      []int32
	bags, uses sparse.Matrix
	// places tells for each entry of bags how far into its sentence it stands, from 0 to 1.
	places []float32
	// gramUses has a row for each n-gram and a column for each of words.
	grams, gramUses sparse.Matrix
	// slots holds 1 + the index in words of each word of the vocabularies, or 0.
	slots []int32
}

// longest is how many words of a sentence one step looks at.
const longest = 128

// prepare samples the batches' sentences. Without random, it takes them whole.
func (m *contrast) prepare(p *plan, batches []batch, random *rand.Rand) {
	if p.slots == nil {
		p.slots = make([]int32, m.words.Len())
	}
	p.batches, p.first, p.words, p.places = batches, p.first[:0], p.words[:0], p.places[:0]
	p.bags.Reset()
	crop, span, keep, keepCommon := m.opt("crop"), m.opt("span"), 1-m.opt("drop"), m.opt("common")
	var stretches [][2]float32
	for _, b := range batches {
		p.first = append(p.first, p.bags.Rows())
		stretches = stretches[:0]
		for side := range 2 {
			i := 0
			for _, run := range b {
				for _, pair := range run {
					if side == 0 {
						length := float32(len(pair.Sides[0])+len(pair.Sides[1])) / 2
						share, left := min(1, longest/length), float32(0)
						if random != nil {
							if random.Float32() < crop {
								share = min(1, span/length)
							}
							left = min(max(random.Float32()-share/2, 0), 1-share)
						}
						stretches = append(stretches, [2]float32{left, left + share})
					}
					ids, first := pair.Sides[side], m.words.First[pair.Langs[side]]
					if pair.Mono() {
						ids, first = pair.Sides[0], m.words.First[pair.Langs[0]]
					}
					length := float32(len(ids))
					from, to := int(stretches[i][0]*length), min(int(stretches[i][1]*length+0.999), len(ids))
					for at := from; at < to; at++ {
						word, chance := first+ids[at], keep
						if m.words.Common[word] {
							chance = keepCommon
						}
						if random != nil && random.Float32() >= chance {
							continue
						}
						if p.slots[word] == 0 {
							p.words = append(p.words, word)
							p.slots[word] = int32(len(p.words))
						}
						p.bags.Add(p.slots[word]-1, m.weights[word])
						p.places = append(p.places, (float32(at)+0.5)/length)
					}
					p.bags.EndRow()
					i++
				}
			}
		}
	}
	p.first = append(p.first, p.bags.Rows())
	p.uses.Transpose(&p.bags, len(p.words))
	p.grams.Reset()
	for _, word := range p.words {
		p.slots[word] = 0
		cols, weights := m.grams.ofWord.Row(int(word))
		p.grams.Cols, p.grams.Weights = append(p.grams.Cols, cols...), append(p.grams.Weights, weights...)
		p.grams.EndRow()
	}
	p.gramUses.Transpose(&p.grams, len(m.grams.keys))
}
