package space

import (
	"hash/crc32"
	"math"
	"slices"
	"unicode/utf8"
)

// Subwords holds vectors of character n-grams, shared by all languages.
type Subwords struct {
	// Min and Max are the n-grams' lengths in characters.
	Min, Max int
	// Keys are the n-grams' hashes, rising. Rows has a vector for each.
	Keys []uint32
	Rows []float32
}

// AppendGrams appends the hash of each n-gram of "<word>" to keys.
func AppendGrams(keys []uint32, word string, shortest, longest int) []uint32 {
	framed := []byte("<" + word + ">")
	for start := range string(framed) {
		end := start
		for n := 1; n <= longest && end < len(framed); n++ {
			_, size := utf8.DecodeRune(framed[end:])
			if end += size; n >= shortest {
				keys = append(keys, crc32.ChecksumIEEE(framed[start:end]))
			}
		}
	}
	return keys
}

// Compose writes the vector of a word outside the vocabulary to dst, and reports whether any of its n-grams is known.
func (s *Subwords) Compose(dst []float32, word string) bool {
	clear(dst)
	keys, known := AppendGrams(nil, word, s.Min, s.Max), false
	weight := float32(1 / math.Sqrt(float64(len(keys))))
	for _, key := range keys {
		if row, ok := slices.BinarySearch(s.Keys, key); ok {
			known = true
			for j, x := range s.Rows[row*len(dst) : (row+1)*len(dst)] {
				dst[j] += weight * x
			}
		}
	}
	return known
}
