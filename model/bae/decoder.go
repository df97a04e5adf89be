package bae

import (
	"slices"

	"github.com/twinvec/twinvec/model/kernel"
)

// A decoder is its tree's crown, whose nodes nearly every sentence passes, and the boughs that share out
// the rest. Each is a task with nodes of its own, so each can change them without waiting for the others.
const (
	crownLevels = 6
	crownNodes  = 1 << crownLevels
	boughs      = 4
)

// decoded is what a part of a decoder makes of a batch.
type decoded struct {
	// loss is by the language of the code.
	loss [2]float64
	// dCodes is the gradient of batch.codes.
	dCodes kernel.Mat
}

// score replaces the logits that one language's codes gave by their gradient, and returns their loss:
// equation 2, with equations 3 and 4 regrouped by node. A node was passed visits times, and left to the
// right rights times. The first translated logits are those of pairs; the rest are of lone sentences.
func (b *batch) score(from, to int, logits, visits, rights []float32, translated int) float64 {
	if from != to {
		clear(logits[translated:])
		logits = logits[:translated]
	}
	return float64(kernel.Logistic(logits, visits, rights, b.weights[from][to]))
}

// crown decodes the top levels with matrix products.
type crown struct {
	decoded
	// visits and rights have a row for each pair and a column for each node.
	visits, rights kernel.Mat
	logits, dNodes kernel.Mat
}

// count fills in a pair's visits and rights, given how many of its words leave the crown by each node.
func (c *crown) count(pair int, through *[2 * crownNodes]float32) {
	visits, rights := c.visits.Row(pair), c.rights.Row(pair)
	for n := len(visits) - 1; n > 0; n-- {
		through[n] = through[2*n] + through[2*n+1]
		visits[n], rights[n] = through[n], through[2*n+1]
	}
}

func (c *crown) decode(b *batch, to int, l *language, apply update) {
	n := c.visits.Cols
	nodes := kernel.Dense(n, b.width, l.nodes.Data)
	kernel.Mul(reshape(&c.logits, b.codes.Rows, n), b.codes, nodes, kernel.TransB)
	for from, size := 0, len(c.visits.Data); from < 2; from++ {
		c.loss[from] = b.score(from, to, c.logits.Data[from*size:][:size], c.visits.Data, c.rights.Data, b.translated*n)
	}
	if apply == nil {
		return
	}
	kernel.Mul(reshape(&c.dCodes, b.codes.Rows, b.width), c.logits, nodes, 0)
	kernel.Mul(reshape(&c.dNodes, n, b.width), c.logits, b.codes, kernel.TransA)
	for node := 1; node < n; node++ {
		apply(l.nodes, node, c.dNodes.Row(node))
	}
}

// use is a word of a sentence, however often that holds it.
type use struct {
	pair int32
	// word is a place in bough.words.
	word  int32
	count float32
}

// bough decodes the paths below the crown for a share of the words.
type bough struct {
	decoded
	// words are the batch's distinct words of this bough, and uses are in the order of their pairs.
	words []int32
	uses  []use
	// lastUse is each word's latest place in uses.
	lastUse []int

	// nodes are the distinct nodes on the words' paths. rows is a copy of their parameters.
	nodes       []int32
	rows, dRows kernel.Mat
	// paths has a step for each node of each word, and steps one for each node of each use.
	paths, steps steps
	visits       []float32
	logits       kernel.Mat
	dWords       kernel.Mat
}

// steps lists branchings, in groups. Group i is from starts[i] up to starts[i+1].
type steps struct {
	starts []int
	// nodes are places in bough.nodes.
	nodes  []int32
	rights []float32
}

func (s *steps) reset(room int) {
	s.starts = append(s.starts[:0], 0)
	s.nodes, s.rights = slices.Grow(s.nodes[:0], room), slices.Grow(s.rights[:0], room)
}

// share hands each word of the batch's sentences in this language to the crown and to its bough.
func (l *language) share(b *batch, side int) {
	n := min(crownNodes, int(l.size()))
	zeros(&l.crown.visits, len(b.pairs), n)
	zeros(&l.crown.rights, len(b.pairs), n)
	for i := range l.boughs {
		w := &l.boughs[i]
		l.wordSlots.forget(w.words)
		w.words, w.uses, w.lastUse = w.words[:0], w.uses[:0], w.lastUse[:0]
	}
	for pair, sides := range b.pairs {
		var through [2 * crownNodes]float32
		for _, word := range sides[side] {
			node := exit(l.leaf(word))
			through[node]++
			w := &l.boughs[node%boughs]
			w.add(int32(pair), l.wordSlots.add(&w.words, word))
		}
		l.crown.count(pair, &through)
	}
}

func (w *bough) add(pair, word int32) {
	if int(word) == len(w.lastUse) {
		w.lastUse = append(w.lastUse, 0)
	} else if last := &w.uses[w.lastUse[word]]; last.pair == pair {
		last.count++
		return
	}
	w.lastUse[word] = len(w.uses)
	w.uses = append(w.uses, use{pair, word, 1})
}

// trace finds each word's path, and from those the steps of each pair.
func (w *bough) trace(l *language, pairs int) {
	w.paths.reset(0)
	w.nodes = w.nodes[:0]
	for _, word := range w.words {
		for child := l.leaf(word); child >= 2*crownNodes; child /= 2 {
			w.paths.nodes = append(w.paths.nodes, l.nodeSlots.add(&w.nodes, child/2))
			w.paths.rights = append(w.paths.rights, float32(child&1))
		}
		w.paths.starts = append(w.paths.starts, len(w.paths.nodes))
	}
	l.nodeSlots.forget(w.nodes)

	w.steps.reset(0)
	nodes, rights, visits, uses := w.steps.nodes, w.steps.rights, w.visits[:0], w.uses
	for pair := range int32(pairs) {
		for ; len(uses) > 0 && uses[0].pair == pair; uses = uses[1:] {
			u := uses[0]
			for i := w.paths.starts[u.word]; i < w.paths.starts[u.word+1]; i++ {
				nodes, rights, visits = append(nodes, w.paths.nodes[i]), append(rights, u.count*w.paths.rights[i]), append(visits, u.count)
			}
		}
		w.steps.starts = append(w.steps.starts, len(nodes))
	}
	w.steps.nodes, w.steps.rights, w.visits = nodes, rights, visits
}

func (w *bough) decode(b *batch, to int, l *language, apply update) {
	w.trace(l, len(b.pairs))
	l.nodes.copyRows(reshape(&w.rows, len(w.nodes), b.width), w.nodes)
	reshape(&w.logits, 2, len(w.steps.nodes))
	for pair := range b.pairs {
		nodes, logits := w.stepsOf(pair)
		kernel.TwinDots(logits, twins(b.codes, pair), w.rows.Data, nodes)
	}
	for from := range 2 {
		w.loss[from] = b.score(from, to, w.logits.Row(from), w.visits, w.steps.rights, w.steps.starts[b.translated])
	}
	if apply == nil {
		return
	}
	zeros(&w.dCodes, b.codes.Rows, b.width)
	zeros(&w.dRows, len(w.nodes), b.width)
	for pair := range b.pairs {
		nodes, dLogits := w.stepsOf(pair)
		kernel.TwinBackward(twins(w.dCodes, pair), twins(b.codes, pair), w.dRows.Data, w.rows.Data, nodes, dLogits)
	}
	l.nodes.learn(w.nodes, w.dRows, apply)
}

func (w *bough) stepsOf(pair int) (nodes []int32, logits [2][]float32) {
	from, to := w.steps.starts[pair], w.steps.starts[pair+1]
	return w.steps.nodes[from:to], [2][]float32{w.logits.Row(0)[from:to], w.logits.Row(1)[from:to]}
}

// twins returns a pair's two rows of a matrix that is shaped like batch.codes.
func twins(m kernel.Mat, pair int) [2][]float32 {
	return [2][]float32{m.Row(pair), m.Row(m.Rows/2 + pair)}
}
