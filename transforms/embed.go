package transforms

import (
	"context"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/twinvec/twinvec/model/space"
)

func init() { beam.RegisterDoFn(&embedFn{}) }

// EmbedParams are the parameters of [Embed].
type EmbedParams struct {
	// Model is the path or URL of a model folder that every worker can read.
	Model string
	// Lang is the language of the texts.
	Lang string
}

// Embed turns a PCollection<KV<K, string>> of texts into a PCollection<KV<K, []float32>>
// of vectors of unit length. A text with no usable word gets zeros.
//
//	vectors, err := transforms.Embed(s, tickets, transforms.EmbedParams{Model: "gs://bucket/m", Lang: "fr"})
func Embed(s beam.Scope, texts beam.PCollection, p EmbedParams) (beam.PCollection, error) {
	model, err := pinLanguages(p.Model, p.Lang)
	if err != nil {
		return beam.PCollection{}, err
	}
	return tryParDo(s.Scope("twinvec.Embed"), &embedFn{Model: model}, texts)
}

type embedFn struct {
	Model    languagesRef `json:"model"`
	dim      int
	embedder *space.Embedder
}

func (fn *embedFn) Setup(ctx context.Context) error {
	s, languages, err := fn.Model.load(ctx)
	if err == nil {
		fn.dim, fn.embedder = s.Dim, s.NewEmbedder(languages[0])
	}
	return err
}

func (fn *embedFn) ProcessElement(key beam.X, text string) (beam.X, []float32) {
	vector := make([]float32, fn.dim)
	fn.embedder.Embed(vector, text)
	return key, vector
}
