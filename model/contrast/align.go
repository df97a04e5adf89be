package contrast

import (
	"math"

	"github.com/twinvec/twinvec/model/kernel"
	"github.com/twinvec/twinvec/model/sparse"
)

// A link joins two of a plan's words that seem to translate each other in one pair.
type link struct {
	words  [2]int32
	weight float32
}

// aligner is the memory for linking one pair's words.
type aligner struct {
	sides   [2]kernel.Mat
	entries [2][]int
	cosines kernel.Mat
	best    [2][]choice
}

type choice struct {
	other int
	score float32
}

// align links the words of two sentences that are each other's best match, by cosine and place.
func (m *contrast) align(r *result, a *aligner, p *plan, first, second int) {
	for side, sentence := range [2]int{first, second} {
		from, to := p.bags.Span(sentence)
		a.entries[side] = a.entries[side][:0]
		for entry := from; entry < to; entry++ {
			if !m.words.Common[p.words[p.bags.Cols[entry]]] {
				a.entries[side] = append(a.entries[side], entry)
			}
		}
		if len(a.entries[side]) == 0 {
			return
		}
		units := reshape(&a.sides[side], len(a.entries[side]), m.rows.Cols)
		a.best[side] = sparse.Resize(a.best[side], units.Rows)
		for i, entry := range a.entries[side] {
			word := int(p.bags.Cols[entry])
			kernel.Scale(units.Row(i), 1/m.lengths[word], m.vectors.Row(word))
			a.best[side][i] = choice{score: -9}
		}
	}
	cosines := reshape(&a.cosines, a.sides[0].Rows, a.sides[1].Rows)
	kernel.Mul(cosines, a.sides[0], a.sides[1], kernel.TransB)
	diagonal, least, weight := m.opt("link-diagonal"), m.opt("link-min"), m.opt("link")
	for i, entry := range a.entries[0] {
		for j, cosine := range cosines.Row(i) {
			score := cosine - diagonal*math.Float32frombits(math.Float32bits(p.places[entry]-p.places[a.entries[1][j]])&^(1<<31))
			if score > a.best[0][i].score {
				a.best[0][i] = choice{j, score}
			}
			if score > a.best[1][j].score {
				a.best[1][j] = choice{i, score}
			}
		}
	}
	for i, best := range a.best[0] {
		if j := best.other; a.best[1][j].other == i && best.score > least {
			r.links = append(r.links, link{[2]int32{p.bags.Cols[a.entries[0][i]], p.bags.Cols[a.entries[1][j]]}, weight})
			r.word += float64(weight * (1 - cosines.Row(i)[j]))
		}
	}
}
