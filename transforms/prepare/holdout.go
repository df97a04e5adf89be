package prepare

import (
	"cmp"
	"math"
	"slices"
)

// Pairs are held out in short runs, so that a model which learns from neighbours can be watched too.
// The runs start at the pairs with the lowest hashes. That choice does not depend on
// the order of the files, and a grown corpus holds out no pair that the smaller one trained on.
const (
	runLength    = 4
	heldOutShare = 100
	mostHeldOut  = 2000
	keptRuns     = mostHeldOut / runLength
	// fewestToHoldOut distinct pairs are needed before a run is spared.
	fewestToHoldOut = 50
)

// A run is the hashes of consecutive pairs.
type run []uint64

// lowestRuns adds the runs of these consecutive pairs, and keeps the lowest. Of two with one start it keeps the earlier.
func lowestRuns(runs []run, hashes []uint64) []run {
	bar := uint64(math.MaxUint64)
	for i, hash := range hashes {
		if len(runs) >= 2*keptRuns {
			if runs = trimRuns(runs); len(runs) == keptRuns {
				bar = runs[keptRuns-1][0]
			}
		}
		if hash < bar {
			runs = append(runs, slices.Clone(hashes[i:min(i+runLength, len(hashes))]))
		}
	}
	return trimRuns(runs)
}

func trimRuns(runs []run) []run {
	slices.SortStableFunc(runs, func(a, b run) int { return cmp.Compare(a[0], b[0]) })
	runs = slices.CompactFunc(runs, func(a, b run) bool { return a[0] == b[0] })
	return runs[:min(len(runs), keptRuns)]
}

// distinctPairs estimates the number of distinct pairs from how low the lowest hashes are.
func distinctPairs(runs []run, pairs int64) int64 {
	if len(runs) < keptRuns {
		return int64(len(runs))
	}
	return min(pairs, int64((keptRuns-1)*(math.MaxUint64/float64(runs[keptRuns-1][0]))))
}

// heldOutHashes returns the sorted hashes of the pairs to hold out.
func heldOutHashes(runs []run, distinct int64) []uint64 {
	if distinct < fewestToHoldOut {
		return nil
	}
	wanted := min(max(int(distinct/heldOutShare/runLength), 1), len(runs))
	hashes := slices.Concat(runs[:wanted]...)
	slices.Sort(hashes)
	return slices.Compact(hashes)
}
