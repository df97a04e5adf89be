package optim

import (
	"math"

	"github.com/twinvec/twinvec/model/kernel"
)

// Rule says how the changes that shards made to a row in one round become one change:
// Gain times their sum, over the number of shards that touched the row to the Power.
type Rule struct {
	Gain, Power float32
	// Momentum is Nesterov momentum between rounds.
	Momentum float32
}

var (
	// Sum adds the shards' changes.
	Sum = Rule{Gain: 1}
	// Mean averages the changes of the shards that touched the row.
	Mean = Rule{Gain: 1, Power: 1}
)

// Change is what one shard did to a block of a table: the rows it touched, rising, and their differences.
type Change struct {
	Rows  []int32
	Delta []float32
}

// Merge applies the shards' changes, in the order given, to a block of rows.
// velocity is as large as the block, or nil for a rule without momentum.
func (r Rule) Merge(block, velocity []float32, cols int, changes []Change) {
	next, sum := make([]int, len(changes)), make([]float32, cols)
	scales := make([]float32, len(changes)+1)
	for touched := range scales {
		scales[touched] = r.Gain / float32(math.Pow(float64(max(touched, 1)), float64(r.Power)))
	}
	for row := range len(block) / cols {
		clear(sum)
		touched := 0
		for i, change := range changes {
			if at := next[i]; at < len(change.Rows) && int(change.Rows[at]) == row {
				kernel.Axpy(sum, 1, change.Delta[at*cols:(at+1)*cols])
				next[i]++
				touched++
			}
		}
		values := block[row*cols : (row+1)*cols]
		kernel.Axpy(values, scales[touched], sum)
		if velocity != nil {
			speed := velocity[row*cols : (row+1)*cols]
			kernel.Scale(speed, r.Momentum, speed)
			kernel.Axpy(speed, scales[touched], sum)
			kernel.Axpy(values, r.Momentum, speed)
		}
	}
}
