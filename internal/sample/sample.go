// Package sample is a tiny English-German data set for the demo and for tests:
// 400 sentence pairs on sport, food, weather and money, in that order.
//
// All of it is model-written and model-labelled. It shows that the pipeline
// runs; no figure measured on it is a result.
package sample

import (
	"embed"
	"io/fs"
)

// The files of [FS].
const (
	English     = "corpus.en"            // line-aligned with German
	German      = "corpus.de"            // line-aligned with English
	EnglishDocs = "topics.en.tsv"        // label, tab, text
	GermanDocs  = "topics.de.tsv"        // other texts, the same labels
	Dictionary  = "dictionary.en-de.tsv" // word, tab, translation
)

//go:embed data
var embedded embed.FS

// FS holds the sample. os.CopyFS puts it on disk.
var FS, _ = fs.Sub(embedded, "data")
