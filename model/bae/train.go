package bae

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/twinvec/twinvec/model"
	"github.com/twinvec/twinvec/model/optim"
	"github.com/twinvec/twinvec/model/vocab"
)

func (m *bae) Train(ctx context.Context, window model.Window) (loss model.Loss, err error) {
	random, pairs := rand.New(rand.NewPCG(window.Seed, 1)), slices.Clone(window.Pairs)
	if !m.paper {
		pairs = m.thin(pairs, random)
	}
	random.Shuffle(len(pairs), func(i, j int) { pairs[i], pairs[j] = pairs[j], pairs[i] })
	for batch := range slices.Chunk(pairs, m.spec.Settings.Batch) {
		if err := ctx.Err(); err != nil {
			return loss, err
		}
		progress := window.From + (window.To-window.From)*float64(loss.Pairs)/float64(len(pairs))
		loss.Add(m.step(batch, m.nextUpdate(progress)))
		window.Done(len(batch))
	}
	return loss, nil
}

func (m *bae) Evaluate(pairs []model.Pair) (loss model.Loss) {
	for batch := range slices.Chunk(pairs, m.spec.Settings.Batch) {
		loss.Add(m.step(batch, nil))
	}
	return loss
}

func (m *bae) nextUpdate(progress float64) update {
	m.steps.Data[0]++
	if m.paper {
		return adamUpdate(optim.NewAdam(m.spec.Settings.Rate, int(m.steps.Data[0])))
	}
	rate := m.spec.Settings.Rate * min(1, (1-progress)/tune("decay", 1))
	return adagradUpdate(float32(rate), float32(rate*tune("node", 1)), m.spec.Settings.Dim)
}

func keepChances(v *vocab.Vocabulary) []float32 {
	keep, t, most := make([]float32, v.Len()), tune("t", 1e-3), tune("keep", 1)
	for i, c := range v.Counts {
		keep[i] = float32(most * min(1, math.Sqrt(t*float64(v.Tokens)/float64(max(c, 1)))))
	}
	return keep
}

func (m *bae) thin(pairs []model.Pair, random *rand.Rand) []model.Pair {
	keep := [2][]float32{keepChances(m.spec.Vocabularies[0]), keepChances(m.spec.Vocabularies[1])}
	crop, span, join := tune("crop", 0), tune("span", 8), tune("join", 0)
	var words []int32
	out := slices.Clone(pairs)
	for i, p := range pairs {
		lo, hi := 0.0, 1.0
		if n := float64(len(p.Sides[0])); random.Float64() < crop && n > span {
			lo = random.Float64() * (1 - span/n)
			hi = lo + span/n
		}
		joined := p.Follows && i > 0 && random.Float64() < join
		for side, s := range p.Sides {
			if s == nil {
				continue
			}
			s = s[int(lo*float64(len(s))):min(len(s), int(math.Ceil(hi*float64(len(s)))))]
			if joined {
				s = slices.Concat(pairs[i-1].Sides[side], s)
			}
			from := len(words)
			for _, w := range s {
				if random.Float32() < keep[p.Langs[side]][w] {
					words = append(words, w)
				}
			}
			if len(words) > from {
				out[i].Sides[side] = words[from:]
			}
		}
	}
	return out
}
