package model

import (
	"maps"
	"math"
	"slices"
)

// Loss is a model's loss summed over pairs, with its terms apart. The zero value is empty.
type Loss struct {
	Pairs int64              `json:"pairs"`
	Terms map[string]float64 `json:"terms"`
}

// Add adds another loss to l.
func (l *Loss) Add(other Loss) {
	if l.Terms == nil {
		l.Terms = map[string]float64{}
	}
	l.Pairs += other.Pairs
	for name, sum := range other.Terms {
		l.Terms[name] += sum
	}
}

// PerPair returns each term's mean.
func (l Loss) PerPair() map[string]float64 {
	means := map[string]float64{}
	for name, sum := range l.Terms {
		means[name] = sum / float64(max(l.Pairs, 1))
	}
	return means
}

// Mean returns the whole loss of an average pair.
func (l Loss) Mean() float64 {
	total := 0.0
	for _, name := range slices.Sorted(maps.Keys(l.Terms)) {
		total += l.Terms[name]
	}
	return total / float64(max(l.Pairs, 1))
}

// Finite reports whether every term is a number.
func (l Loss) Finite() bool { return !math.IsNaN(l.Mean()) && !math.IsInf(l.Mean(), 0) }
