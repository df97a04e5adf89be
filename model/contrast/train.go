package contrast

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/twinvec/twinvec/model"
	"github.com/twinvec/twinvec/model/kernel"
	"github.com/twinvec/twinvec/model/optim"
	"github.com/twinvec/twinvec/model/sparse"
)

// step is the memory of one optimiser step.
type step struct {
	plans []plan
	// vectors, lengths and wordGradients have a row for each of the plan's words, sentenceGradients for each sentence.
	vectors, wordGradients, sentenceGradients kernel.Mat
	lengths                                   []float32
	results                                   []result
	links, partners                           sparse.Matrix
	scratch                                   []scratch
}

// result is what one batch found.
type result struct {
	translation, topic, word float64
	links                    []link
}

// scratch is one thread's memory.
type scratch struct {
	sentences, gradient kernel.Mat
	softmax
	aligner
}

func reshape(m *kernel.Mat, rows, cols int) kernel.Mat {
	*m = kernel.Dense(rows, cols, sparse.Resize(m.Data, rows*cols))
	return *m
}

// each calls do for every i below n, on all threads.
func (m *contrast) each(n int, do func(i int, s *scratch)) {
	const size = 128
	m.team.Run((n+size-1)/size, func(task, thread int) {
		for i := task * size; i < min((task+1)*size, n); i++ {
			do(i, &m.scratch[thread])
		}
	})
}

func (m *contrast) Train(ctx context.Context, window model.Window) (model.Loss, error) {
	var loss model.Loss
	batches := m.batches(window.Pairs, rand.New(rand.NewPCG(window.Seed, 0)))
	steps := slices.Collect(slices.Chunk(batches, min(max(len(batches)/32, 1), int(m.opt("groups")))))
	if m.plans == nil {
		m.plans = make([]plan, m.team.Threads())
	}
	for i := range steps {
		if err := ctx.Err(); err != nil {
			return loss, err
		}
		if i%len(m.plans) == 0 {
			m.team.Run(min(len(m.plans), len(steps)-i), func(ahead, _ int) {
				m.prepare(&m.plans[ahead], steps[i+ahead], rand.New(rand.NewPCG(window.Seed, uint64(1+i+ahead))))
			})
		}
		p := &m.plans[i%len(m.plans)]
		progress := window.From + (window.To-window.From)*float64(i)/float64(len(steps))
		stepLoss := m.forward(p, progress >= float64(m.opt("link-from")))
		rate := float32(m.spec.Settings.Rate * (1 - progress))
		m.backward(p, func(row int, gradient []float32) {
			optim.Adagrad(m.rows.Row(row), gradient, &m.squares.Data[row], rate)
		})
		loss.Add(stepLoss)
		if window.Done != nil {
			window.Done(int(stepLoss.Pairs))
		}
	}
	return loss, nil
}

func (m *contrast) Evaluate(pairs []model.Pair) model.Loss {
	var loss model.Loss
	var p plan
	for batches := range slices.Chunk(m.batches(pairs, rand.New(rand.NewPCG(0, 0))), 8) {
		m.prepare(&p, batches, nil)
		loss.Add(m.forward(&p, true))
	}
	return loss
}

// forward returns the plan's loss, and leaves the sentences' gradients and the words' links for backward.
func (m *contrast) forward(p *plan, align bool) model.Loss {
	dim := m.rows.Cols
	reshape(&m.vectors, len(p.words), dim)
	reshape(&m.sentenceGradients, p.bags.Rows(), dim)
	m.lengths = sparse.Resize(m.lengths, len(p.words))
	m.each(len(p.words), func(i int, _ *scratch) {
		vector := m.vectors.Row(i)
		m.compose(vector, int(p.words[i]))
		m.lengths[i] = length(vector)
	})
	m.results = sparse.Resize(m.results, len(p.batches))
	m.team.Run(len(p.batches), func(b, thread int) {
		s, r := &m.scratch[thread], &m.results[b]
		*r = result{links: r.links[:0]}
		first, pairs := p.first[b], (p.first[b+1]-p.first[b])/2
		sentences, gradients := reshape(&s.sentences, 2*pairs, dim), m.sentenceGradients.Slice(first, first+2*pairs)
		clear(sentences.Data)
		clear(gradients.Data[:2*pairs*dim])
		mono := p.batches[b][0][0].Mono()
		for i := range pairs {
			p.bags.AddProduct(sentences.Row(i), first+i, m.vectors.Data)
			p.bags.AddProduct(sentences.Row(pairs+i), first+pairs+i, m.vectors.Data)
			if align && !mono && m.opt("link") > 0 {
				m.align(r, &s.aligner, p, first+i, first+pairs+i)
			}
		}
		if !mono {
			r.translation = s.contrast(gradients, sentences, nil, m.opt("scale"), 1)
		}
		if weight := m.opt("topic"); weight > 0 {
			sentences.Cols = min(int(m.opt("topic-dim")), dim)
			gradients.Cols = sentences.Cols
			r.topic = s.contrast(gradients, sentences, p.batches[b], m.opt("topic-scale"), weight)
		}
	})
	loss := model.Loss{Pairs: int64(p.bags.Rows() / 2), Terms: map[string]float64{}}
	for _, r := range m.results {
		loss.Terms["translation"] += r.translation
		loss.Terms["topic"] += r.topic
		loss.Terms["word"] += r.word
	}
	return loss
}

// backward hands the gradient of each row that the plan touches to apply, on any thread.
func (m *contrast) backward(p *plan, apply func(row int, gradient []float32)) {
	m.links.Reset()
	for _, r := range m.results {
		for _, l := range r.links {
			m.links.Add(l.words[0], l.weight)
			m.links.Add(l.words[1], l.weight)
			m.links.EndRow()
		}
	}
	m.partners.Transpose(&m.links, len(p.words))
	reshape(&m.wordGradients, len(p.words), m.rows.Cols)
	m.each(len(p.words), func(i int, _ *scratch) {
		gradient, vector := m.wordGradients.Row(i), m.vectors.Row(i)
		clear(gradient)
		if partners, weights := m.partners.Row(i); len(partners) > 0 {
			for k, l := range partners {
				partners[k] = m.links.Cols[2*l] ^ m.links.Cols[2*l+1] ^ int32(i)
				weights[k] /= -m.lengths[i] * m.lengths[partners[k]]
			}
			m.partners.AddProduct(gradient, i, m.vectors.Data)
			kernel.Axpy(gradient, -kernel.Dot(gradient, vector)/(m.lengths[i]*m.lengths[i]), vector)
		}
		p.uses.AddProduct(gradient, i, m.sentenceGradients.Data)
		apply(int(p.words[i]), gradient)
	})
	m.each(p.gramUses.Rows(), func(gram int, s *scratch) {
		if from, to := p.gramUses.Span(gram); from < to {
			gradient := reshape(&s.gradient, 1, m.rows.Cols).Data
			clear(gradient)
			p.gramUses.AddProduct(gradient, gram, m.wordGradients.Data)
			apply(m.words.Len()+gram, gradient)
		}
	})
}

// length returns the Euclidean length of x, or a little if that is zero.
func length(x []float32) float32 { return sqrt(kernel.Dot(x, x) + 1e-12) }
