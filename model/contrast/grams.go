package contrast

import (
	"slices"

	"github.com/twinvec/twinvec/model"
	"github.com/twinvec/twinvec/model/space"
	"github.com/twinvec/twinvec/model/sparse"
)

// grams lists the character n-grams that several words share.
type grams struct {
	keys []uint32
	// ofWord has a row for each word and a column for each key.
	ofWord sparse.Matrix
}

func (m *contrast) newGrams() *grams {
	var all []uint32
	var ends []int
	shortest, longest, most := int(m.opt("gram-min")), int(m.opt("gram-max")), int64(m.opt("gram-docs"))
	for _, v := range m.spec.Vocabularies {
		for id, word := range v.Words {
			if v.Docs[id] <= most {
				all = space.AppendGrams(all, word, shortest, longest)
			}
			ends = append(ends, len(all))
		}
	}
	counts := map[uint32]int32{}
	for _, key := range all {
		counts[key]++
	}
	g, fewest := &grams{}, int32(m.opt("gram-words"))
	for key, count := range counts {
		if count >= fewest {
			g.keys = append(g.keys, key)
		}
	}
	slices.Sort(g.keys)
	index := make(map[uint32]int32, len(g.keys))
	for i, key := range g.keys {
		index[key] = int32(i)
	}
	from, weight := 0, m.opt("gram-weight")
	for _, to := range ends {
		for _, key := range all[from:to] {
			if i, ok := index[key]; ok {
				g.ofWord.Add(i, weight/sqrt(float32(to-from)))
			}
		}
		g.ofWord.EndRow()
		from = to
	}
	return g
}

func (m *contrast) gramRows() []float32 { return m.rows.Data[m.words.Len()*m.rows.Cols:] }

// compose writes a word's vector to dst.
func (m *contrast) compose(dst []float32, word int) {
	copy(dst, m.rows.Row(word))
	m.grams.ofWord.AddProduct(dst, word, m.gramRows())
}

func (m *contrast) Export() model.Export {
	dim := m.rows.Cols
	vectors := make([]float32, m.words.Len()*dim)
	m.each(m.words.Len(), func(word int, _ *scratch) { m.compose(vectors[word*dim:(word+1)*dim], word) })
	s := &space.Space{Dim: dim, Subwords: &space.Subwords{Min: int(m.opt("gram-min")), Max: int(m.opt("gram-max")), Keys: m.grams.keys, Rows: m.gramRows()}}
	for i, v := range m.spec.Vocabularies {
		s.Languages = append(s.Languages, &space.Language{Vocabulary: v, Vectors: vectors[int(m.words.First[i])*dim:][:v.Len()*dim]})
	}
	return model.Export{Space: s}
}
