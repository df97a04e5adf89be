package pipelines

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"

	"github.com/twinvec/twinvec/io/modelio"
	"github.com/twinvec/twinvec/io/textfile"
	"github.com/twinvec/twinvec/model/classify"
	"github.com/twinvec/twinvec/model/kernel"
	"github.com/twinvec/twinvec/model/space"
	"github.com/twinvec/twinvec/transforms/storage"
)

// FitParams describe a classifier to fit and to keep in a model folder.
type FitParams struct {
	Model, Name string
	Labelled    Documents
}

// FitResult tells how a fit went.
type FitResult struct {
	classify.Report
	// Refittable is false if the labelled documents cannot be found again from the model folder.
	Refittable bool
}

// recipe is how a classifier was fitted. Its path is relative to the model folder, or empty.
type recipe struct {
	Version int `json:"version"`
	Documents
}

const recipeVersion = 1

// Fit fits a classifier and stores it, in place of any of that name.
func Fit(ctx context.Context, env Env, p FitParams) (result FitResult, err error) {
	folder := storage.Dir(ctx, p.Model)
	// Locking a folder that is no model would write into it.
	if _, err := modelio.ReadManifest(folder); err != nil {
		return result, fmt.Errorf("%s: %w", p.Model, err)
	}
	release, err := folder.Lock()
	if err != nil {
		return result, err
	}
	defer release()
	m, err := modelio.Open(folder)
	if err != nil {
		return result, fmt.Errorf("%s: %w", p.Model, err)
	}
	data, report, err := p.Labelled.fit(ctx, env, m.Space)
	if err != nil {
		return result, err
	}
	r := recipe{recipeVersion, p.Labelled}
	r.Path = relativePath(ctx, p.Model, r.Path)
	stored, err := json.Marshal(r)
	if err == nil {
		err = modelio.PutClassifier(folder, cmp.Or(p.Name, classify.DefaultName), data, stored)
	}
	if err != nil {
		return result, fmt.Errorf("%s: %w", p.Model, err)
	}
	return FitResult{report, r.Path != ""}, nil
}

// Refit fits a model folder's classifiers on new vectors, for [modelio.Release]. It changes
// no file. Those that it cannot fit are in stale, with the reason. It fails only when ctx ends.
func Refit(ctx context.Context, env Env, folder string, classifiers map[string]modelio.Classifier, s *space.Space) (refitted map[string][]byte, stale map[string]error, err error) {
	refitted, stale = map[string][]byte{}, map[string]error{}
	for _, name := range slices.Sorted(maps.Keys(classifiers)) {
		data, report, err := refit(ctx, env, folder, classifiers[name].Recipe, s)
		if ctx.Err() != nil {
			return nil, nil, ctx.Err()
		} else if err != nil {
			stale[name] = err
			continue
		}
		refitted[name] = data
		env.logf("fitted classifier %q again on %d documents", name, report.Total().Documents)
	}
	return refitted, stale, nil
}

func refit(ctx context.Context, env Env, folder string, stored []byte, s *space.Space) ([]byte, classify.Report, error) {
	var r recipe
	if err := json.Unmarshal(stored, &r); err != nil || r.Version > recipeVersion || r.Path == "" {
		return nil, classify.Report{}, errors.New("the model does not know where its labelled documents are")
	}
	r.Path = storage.Join(realPath(folder), r.Path)
	if err := checkRereadable(storage.Paths(ctx), r.Path); err != nil {
		return nil, classify.Report{}, err
	}
	return r.fit(ctx, env, s)
}

// moveRecipe returns a classifier's recipe as another model folder must hold it.
func moveRecipe(ctx context.Context, stored []byte, from, to string) []byte {
	var r recipe
	if err := json.Unmarshal(stored, &r); err != nil || r.Version > recipeVersion || r.Path == "" {
		return nil
	}
	r.Path = relativePath(ctx, to, storage.Join(realPath(from), r.Path))
	moved, _ := json.Marshal(r) // It came from JSON, so it goes back.
	return moved
}

func (d Documents) fit(ctx context.Context, env Env, s *space.Space) ([]byte, classify.Report, error) {
	examples, err := d.examples(ctx, env, s)
	if err != nil {
		return nil, classify.Report{}, err
	}
	classifier, report, err := classify.Fit(ctx, kernel.NewTeam(env.Threads), s, examples)
	if err != nil {
		return nil, report, textfile.Named(d.Path, err)
	}
	data, err := classifier.Marshal()
	return data, report, err
}

func (d Documents) examples(ctx context.Context, env Env, s *space.Space) (examples []classify.Example, err error) {
	d.Options.Labelled = true
	docs, err := d.open(ctx, env)
	if err != nil {
		return nil, err
	}
	defer func() { _ = docs.Close() }()
	for ctx.Err() == nil {
		doc, err := docs.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		if _, err := s.Language(doc.Lang); err != nil && classify.LabelKey(doc.Label) != "" {
			return nil, &textfile.Error{Name: d.Path, Line: doc.Line, Err: err}
		}
		examples = append(examples, classify.Example{Label: doc.Label, Lang: doc.Lang, Text: doc.Text})
	}
	return examples, ctx.Err()
}

// relativePath returns the way from a folder to a file, or "" for a pipe, or another disk or bucket.
func relativePath(ctx context.Context, folder, name string) string {
	if checkRereadable(storage.Paths(ctx), name) != nil {
		return ""
	}
	// The file itself may be a link that is later pointed at newer labels.
	name, _ = storage.Abs(name)
	folder, name = realPath(folder), storage.Join(realPath(storage.Join(name, "..")), filepath.Base(name))
	relative, err := filepath.Rel(folder, name)
	if relative = filepath.ToSlash(relative); err != nil || storage.Join(folder, relative) != name {
		return ""
	}
	return relative
}

// realPath makes a path absolute and free of links, so that ".." from it means one thing.
func realPath(name string) string {
	if absolute, err := storage.Abs(name); err == nil {
		name = absolute
	}
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		return resolved
	}
	return name
}
