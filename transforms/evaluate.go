package transforms

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"golang.org/x/sync/errgroup"

	"github.com/twinvec/twinvec/io/bitextio"
	"github.com/twinvec/twinvec/io/docio"
	"github.com/twinvec/twinvec/io/reutersio"
	"github.com/twinvec/twinvec/io/tableio"
	"github.com/twinvec/twinvec/io/vecio"
	"github.com/twinvec/twinvec/model/evaluation"
	"github.com/twinvec/twinvec/model/kernel"
	"github.com/twinvec/twinvec/model/space"
	"github.com/twinvec/twinvec/model/text"
	"github.com/twinvec/twinvec/model/vocab"
	"github.com/twinvec/twinvec/transforms/storage"
)

func init() { beam.RegisterDoFn(&evaluateFn{}) }

// MaxRetrievalPairs bounds the pairs taken from each corpus for sentence retrieval, whose cost is their square.
const MaxRetrievalPairs = 20_000

// LangFile is a file in one language.
type LangFile struct{ Lang, Path string }

// DictionaryFile is a dictionary from one language to another.
type DictionaryFile struct{ From, To, Path string }

// Vectors is what gets evaluated: a model, or else another tool's file for each language.
type Vectors struct {
	Name  string
	Model ModelRef
	Files []LangFile
	// ClassifierLang is the language that the stored classifier was fitted on, if it was one.
	ClassifierLang string
}

// EvaluateParams says what Evaluate measures, and on which vectors.
type EvaluateParams struct {
	Vectors   []Vectors
	Centrings []evaluation.Centring
	// Documents are for CLDC. IDF replaces their idf, and Words restricts their words.
	Documents  LabelledParams
	IDF, Words []LangFile
	// Classifier names a stored classifier to test, in place of fitting one.
	Classifier   string
	Dictionaries []DictionaryFile
	Pairs        []bitextio.Source
	// Threads is 0 for all of a worker's cores.
	Threads int
}

// Evaluate runs cross-lingual document classification, and word translation and
// sentence retrieval if asked, with the same splits for all the vectors.
//
//	transforms.Evaluate(s, params)
//	// once the pipeline has run:
//	results, err := params.Results(ctx)
func Evaluate(s beam.Scope, p EvaluateParams) {
	s = s.Scope("Evaluate")
	blocks := readLabelled(s, p.Documents)
	indices := make([]int, len(p.Vectors))
	for i := range indices {
		indices[i] = i
	}
	s = s.Scope("CLDC")
	beam.ParDo0(s, &evaluateFn{p}, beam.Reshuffle(s, beam.CreateList(s, indices)), beam.SideInput{Input: blocks})
}

// Results reads what a finished Evaluate left in the work folder.
func (p EvaluateParams) Results(ctx context.Context) (all evaluation.Results, err error) {
	for i := range p.Vectors {
		data, err := fs.ReadFile(storage.Dir(ctx, p.Documents.Work), resultsName(i))
		if err != nil {
			return all, err
		}
		var results evaluation.Results
		if err := json.Unmarshal(data, &results); err != nil {
			return all, err
		}
		all.Append(results)
	}
	return all, nil
}

func resultsName(vectors int) string { return fmt.Sprintf("results-%d.json", vectors) }

// Check reads every input but the vectors, of NewsML only the beginning, and
// reports the first fault. Call it before anything slow.
func (p EvaluateParams) Check(ctx context.Context) error {
	bySource := make([]labelled, len(p.Documents.Sources))
	for i := range bySource {
		var err error
		if bySource[i], err = p.Documents.read(ctx, labelledPart{Source: i}, true); err != nil {
			return err
		}
	}
	_, err := p.tasks(storage.Paths(ctx), bySource)
	return err
}

type evaluateFn struct{ Params EvaluateParams }

func (fn *evaluateFn) ProcessElement(ctx context.Context, index int, blocks func(*labelledBlock) bool) error {
	p := fn.Params
	work := storage.Dir(ctx, p.Documents.Work).Private()
	bySource, err := p.Documents.gather(work, blocks)
	if err != nil {
		return err
	}
	tasks, err := p.tasks(storage.Paths(ctx), bySource)
	if err != nil {
		return err
	}
	results, err := p.measure(ctx, p.Vectors[index], tasks)
	if err != nil {
		return err
	}
	return work.Write(resultsName(index), func(w io.Writer) error { return json.NewEncoder(w).Encode(results) })
}

func (p EvaluateParams) measure(ctx context.Context, vectors Vectors, tasks evaluation.Tasks) (all evaluation.Results, err error) {
	team := kernel.NewTeam(p.Threads)
	s, err := vectors.Load(ctx, team.Threads(), math.MaxInt)
	if err != nil {
		return all, err
	}
	if p.Classifier != "" {
		classifier, err := ClassifierRef{vectors.Model, p.Classifier}.Load(ctx)
		if err != nil {
			return all, err
		}
		tasks.Stored = &evaluation.StoredClassifier{Classifier: classifier, Name: p.Classifier, Lang: vectors.ClassifierLang}
	}
	for _, centring := range p.Centrings {
		results, err := evaluation.Run(ctx, team, vectors.Name, s, centring, tasks)
		if err != nil {
			return all, err
		}
		all.Append(results)
	}
	return all, nil
}

// Load reads the vectors. Of another tool's files it takes only the first so many words.
func (v Vectors) Load(ctx context.Context, threads, words int) (*space.Space, error) {
	if len(v.Files) == 0 {
		m, err := v.Model.Load(ctx)
		if err != nil {
			return nil, err
		}
		return m.Space, nil
	}
	files := make([]*vecio.Vectors, len(v.Files))
	var readers errgroup.Group
	readers.SetLimit(threads)
	for i, file := range v.Files {
		readers.Go(func() (err error) {
			files[i], err = vecio.ReadFirst(storage.Paths(ctx), file.Path, words)
			return err
		})
	}
	if err := readers.Wait(); err != nil {
		return nil, err
	}
	s := &space.Space{Dim: files[0].Dim, Tokeniser: text.Default()}
	for i, file := range files {
		if file.Dim != s.Dim {
			return nil, fmt.Errorf("%s has %d dimensions and %s has %d, so they are not one space", v.Files[0].Path, s.Dim, v.Files[i].Path, file.Dim)
		}
		s.Languages = append(s.Languages, &space.Language{Vocabulary: &vocab.Vocabulary{Lang: v.Files[i].Lang, Words: file.Words}, Vectors: file.Data})
	}
	return s, nil
}

// tasks splits the documents and reads the small inputs.
func (p EvaluateParams) tasks(fsys fs.FS, bySource []labelled) (t evaluation.Tasks, err error) {
	t.Protocol, t.Seed = p.Documents.Protocol, p.Documents.Seed
	if t.Splits, err = p.Documents.splits(bySource); err != nil {
		return t, err
	}
	if p.Classifier == "" {
		if err := evaluation.CheckSplits(t.Splits); err != nil {
			return t, err
		}
	}
	encoding := p.Documents.Options.Encoding
	for i := range t.Splits {
		split := &t.Splits[i]
		if path, ok := FileOf(p.IDF, split.Lang); ok {
			if split.IDF, err = reutersio.ReadIDF(fsys, path, encoding); err != nil {
				return t, err
			}
		}
		if path, ok := FileOf(p.Words, split.Lang); ok {
			if split.Words, err = reutersio.ReadWords(fsys, path, encoding); err != nil {
				return t, err
			}
			split.Origin += fmt.Sprintf(", with a list of %d words", len(split.Words))
		}
	}
	for _, file := range p.Dictionaries {
		entries, err := docio.ReadDictionary(fsys, file.Path, file.From, file.To, tableio.Options{Encoding: encoding})
		if err != nil {
			return t, err
		}
		dictionary := evaluation.Dictionary{Name: file.Path, From: file.From, To: file.To}
		for _, entry := range entries {
			dictionary.Entries = append(dictionary.Entries, [2]string{entry.Source, entry.Target})
		}
		t.Dictionaries = append(t.Dictionaries, dictionary)
	}
	for _, source := range p.Pairs {
		bitext, err := readBitext(fsys, source)
		if err != nil {
			return t, err
		}
		t.Bitexts = append(t.Bitexts, bitext)
	}
	return t, nil
}

// FileOf returns the first file in a language.
func FileOf(files []LangFile, lang string) (path string, ok bool) {
	for _, file := range files {
		if file.Lang == lang {
			return file.Path, true
		}
	}
	return "", false
}

// readBitext reads to the end, so that sides of unequal length are noticed.
func readBitext(fsys fs.FS, source bitextio.Source) (evaluation.Bitext, error) {
	bitext := evaluation.Bitext{Langs: [2]string(source.Langs)}
	err := bitextio.Read(fsys, source, func(pair bitextio.Pair) error {
		if len(bitext.Texts[0]) == MaxRetrievalPairs || pair.Skip != "" {
			return nil
		}
		if a, b := strings.TrimSpace(string(pair.Text[0])), strings.TrimSpace(string(pair.Text[1])); a != "" && b != "" {
			bitext.Texts[0], bitext.Texts[1] = append(bitext.Texts[0], a), append(bitext.Texts[1], b)
		}
		return nil
	})
	if err == nil && len(bitext.Texts[0]) < 2 {
		err = errors.New(source.Name() + ": retrieval needs at least two pairs with text on both sides")
	}
	return bitext, err
}
