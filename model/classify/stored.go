package classify

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/twinvec/twinvec/model/space"
)

// version covers the stored form, and how a text becomes scores: its weights, and the n-grams' lengths and share.
const version = 1

// parameters is a classifier as it is stored. Each table has a column for each label. It holds no text but the labels.
type parameters struct {
	Version int      `json:"version"`
	Labels  []string `json:"labels"`
	// Documents counts the labelled documents of each label.
	Documents []int     `json:"documents"`
	Bias      []float32 `json:"bias"`
	Sharpness float32   `json:"sharpness"`
	// Words has a table for each language, with a row for each word.
	Words []packed[float32] `json:"words"`
	// Other words score by the dimensions of their composed vector, and by their n-grams, whose hashes are Grams.
	Vector   packed[float32] `json:"vector"`
	Grams    packed[uint32]  `json:"grams"`
	Spelling packed[float32] `json:"spelling"`
}

// packed is stored as the base64 of its little-endian bytes, which is exact and quick to read.
type packed[T float32 | uint32] []T

func (p packed[T]) MarshalText() ([]byte, error) {
	data, err := binary.Append(nil, binary.LittleEndian, []T(p))
	return base64.StdEncoding.AppendEncode(nil, data), err
}

func (p *packed[T]) UnmarshalText(text []byte) error {
	data, err := base64.StdEncoding.AppendDecode(nil, text)
	if err != nil {
		return err
	}
	*p = make([]T, len(data)/4)
	_, err = binary.Decode(data, binary.LittleEndian, []T(*p))
	return err
}

// Marshal returns the classifier as the JSON that [Load] reads.
func (c *Classifier) Marshal() ([]byte, error) { return json.Marshal(c.p) }

// Load reads a classifier. The space must be the one that it was fitted on, which modelio sees to.
func Load(data []byte, s *space.Space) (*Classifier, error) {
	var p parameters
	err := json.Unmarshal(data, &p)
	switch {
	case p.Version > version:
		return nil, fmt.Errorf("the classifier has format %d, and this twinvec reads up to %d: upgrade twinvec", p.Version, version)
	case err != nil:
		return nil, fmt.Errorf("the classifier is damaged (%w): run twinvec fit", err)
	case !p.fits(s):
		return nil, errors.New("the classifier does not belong to these vectors: run twinvec fit")
	}
	return newClassifier(newReader(s), p), nil
}

func (p parameters) fits(s *space.Space) bool {
	labels := len(p.Labels)
	if labels == 0 || len(p.Bias) != labels || len(p.Documents) != labels || len(p.Words) != len(s.Languages) {
		return false
	}
	for i, l := range s.Languages {
		if len(p.Words[i]) != l.Len()*labels {
			return false
		}
	}
	return len(p.Vector) == s.Dim*labels && len(p.Spelling) == len(p.Grams)*labels
}
