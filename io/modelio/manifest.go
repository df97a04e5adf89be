// Package modelio reads and writes the model folder.
//
// model.json is the commit. It names the weights and the classifiers by file
// names that hold a checksum of their content, so a reader that follows one
// model.json gets one whole version, also while another is being published.
package modelio

import (
	"encoding/json"

	"github.com/twinvec/twinvec/model"
	"github.com/twinvec/twinvec/model/text"
)

// FormatVersion is the version of the folder's layout that this package writes.
const FormatVersion = 1

// Manifest is model.json. It holds no sentence, absolute path or credential.
type Manifest struct {
	Format int `json:"format_version"`
	// ID identifies the vectors: equal ids mean equal vectors.
	ID        string         `json:"id"`
	Settings  model.Settings `json:"settings"`
	Tokeniser text.Tokeniser `json:"tokeniser"`
	Languages []Language     `json:"languages"`
	Training
	// Files maps each role (see the Role constants and VecRole) to its file.
	Files       map[string]File       `json:"files"`
	Classifiers map[string]Classifier `json:"classifiers,omitempty"`
}

// Training tells how the vectors came about.
type Training struct {
	// Run is a hash of all that the vectors depend on.
	Run string `json:"run"`
	// From is the id of the model that this one continues.
	From   string  `json:"from,omitempty"`
	Kernel string  `json:"kernel"`
	Inputs []Input `json:"inputs"`
	Counts Counts  `json:"counts"`
	Epochs []Epoch `json:"epochs"`
	// Scores are in percent, such as "held-out retrieval" and "cldc en-fr".
	Scores map[string]float64 `json:"scores"`
	// PairsPerSecond is pairs trained over the rounds' wall time, checkpoints included.
	PairsPerSecond float64 `json:"pairs_per_second"`
}

// Language gives the size of one vocabulary and of the text behind it.
type Language struct {
	Code     string `json:"code"`
	Words    int    `json:"words"`
	Segments int64  `json:"segments"`
	Tokens   int64  `json:"tokens"`
	// Coverage is the share of Tokens that the vocabulary holds.
	Coverage float64 `json:"coverage"`
}

// Input is one corpus, by its files' base names and a hash of their content.
type Input struct {
	Names       []string `json:"names"`
	Langs       []string `json:"languages"`
	Fingerprint string   `json:"fingerprint"`
	Read        int64    `json:"read"`
}

// Counts accounts for every pair and lone sentence that was read.
type Counts struct {
	Read int64 `json:"read"`
	// Dropped is by reason.
	Dropped map[string]int64 `json:"dropped"`
	HeldOut int64            `json:"held_out"`
	Trained int64            `json:"trained"`
	Mono    int64            `json:"monolingual,omitempty"`
}

// Epoch is one point of the learning curves.
type Epoch struct {
	// Train and HeldOut are the loss of an average pair, term by term.
	Train   map[string]float64 `json:"train_loss"`
	HeldOut map[string]float64 `json:"held_out_loss,omitempty"`
	// Retrieval is the percentage of held-out sentences whose nearest one is their translation.
	Retrieval float64 `json:"retrieval"`
}

// File is a file of the model folder.
type File struct {
	Name     string `json:"name"`
	Size     int64  `json:"size"`
	Checksum string `json:"xxh3"`
}

// Classifier is a stored classifier.
type Classifier struct {
	File File `json:"file"`
	// Model is the id of the vectors that it was fitted on. With any others it is stale.
	Model string `json:"model_id"`
	// Recipe tells how to fit it again. Its paths are relative to the model folder.
	Recipe json.RawMessage `json:"recipe,omitempty"`
}
