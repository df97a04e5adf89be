package optim

import (
	"slices"
	"testing"
)

func TestMerge(t *testing.T) {
	// Row 0 is touched by two shards, row 1 by none and row 2 by one.
	changes := []Change{{Rows: []int32{0, 2}, Delta: []float32{1, 2, 3, 4}}, {}, {Rows: []int32{0}, Delta: []float32{5, 6}}}
	for _, test := range []struct {
		rule           Rule
		velocity, want []float32
	}{
		{Sum, nil, []float32{7, 9, 1, 1, 4, 5}},
		{Mean, nil, []float32{4, 5, 1, 1, 4, 5}},
		{Rule{Gain: 2, Power: 1}, nil, []float32{7, 9, 1, 1, 7, 9}},
		{Rule{Gain: 1, Power: 1, Momentum: 0.5}, []float32{0, 0, 4, 8, 0, 0}, []float32{5.5, 7, 2, 3, 5.5, 7}},
	} {
		block := []float32{1, 1, 1, 1, 1, 1}
		if test.rule.Merge(block, test.velocity, 2, changes); !slices.Equal(block, test.want) {
			t.Errorf("%+v gives %v, want %v", test.rule, block, test.want)
		}
	}
}
