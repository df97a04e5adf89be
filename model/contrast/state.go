package contrast

import (
	"math/rand/v2"
	"slices"

	"github.com/twinvec/twinvec/model"
	"github.com/twinvec/twinvec/model/kernel"
	"github.com/twinvec/twinvec/model/space"
	"github.com/twinvec/twinvec/model/spectral"
)

// noiseLength keeps words apart that the start cannot tell apart.
const noiseLength = 0.05

func (m *contrast) Init(from model.Origin) {
	spectral.Signs(m.rows.Data, noiseLength/sqrt(float32(m.rows.Cols)), rand.NewPCG(m.spec.Settings.Seed, 1))
	copy(m.squares.Data, slices.Repeat([]float32{m.option("x-squares")}, m.squares.Rows))
	switch {
	case from.Old != nil:
		m.resume(from.Old)
	case from.Start != nil:
		kernel.Axpy(m.rows.Data, m.option("x-start"), spectral.Vectors(m.spec, from.Start).Data)
	}
}

// resume takes over the old model's own rows, not its vectors, so topic and spelling do not pile up.
func (m *contrast) resume(old *model.Export) {
	weights := map[string]model.Table{}
	for _, table := range old.Weights {
		weights[table.Name] = table
	}
	for i, v := range m.spec.Vocabularies {
		language, err := old.Space.Language(v.Lang)
		if err != nil {
			continue // a new language
		}
		rows, squares := weights[v.Lang+".rows"], weights[v.Lang+".squares"]
		for id, spelling := range v.Words {
			if was, ok := language.ID(spelling); ok && int(was) < min(rows.Rows, squares.Rows) {
				word := int(m.words.First[i]) + id
				copy(m.rows.Row(word), rows.Row(int(was)))
				m.squares.Data[word] += squares.Data[was] * m.option("x-old")
			}
		}
	}
}

// Export gives the own rows alone until the topics have been gathered, which keeps the look after an early epoch cheap.
func (m *contrast) Export() model.Export {
	vectors, finished := m.rows, slices.Max(m.seen.Data) > 0
	if finished {
		vectors.Data = make([]float32, len(m.rows.Data))
	}
	export := model.Export{Space: &space.Space{Dim: m.rows.Cols}}
	for i, v := range m.spec.Vocabularies {
		part := func(t model.Table) model.Table {
			return model.Table{Name: v.Lang + "." + t.Name, Rows: v.Len(), Cols: t.Cols, Data: t.Data[int(m.words.First[i])*t.Cols:][:v.Len()*t.Cols]}
		}
		export.Space.Languages = append(export.Space.Languages, &space.Language{Vocabulary: v, Vectors: part(vectors).Data})
		export.Weights = append(export.Weights, part(m.rows), part(m.squares))
	}
	export.Space.Subwords = space.NewSubwords(export.Space.Languages, int(m.option("x-lo")), int(m.option("x-hi")))
	if finished {
		m.addTopics(vectors)
		m.blendSpelling(vectors, export.Space.Subwords.Index())
	}
	return export
}
