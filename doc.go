// Package twinvec answers questions with a trained model: it embeds, translates
// and classifies texts, and finds which ones translate each other.
//
// A model is the folder that the command twinvec train writes. [Open] reads it
// from any [io/fs.FS] into memory, and one [Model] then serves any number of
// goroutines. Languages are named by code, in any usual spelling: fr, fr-CA and
// fra are the same.
//
// The package links neither Beam nor Gorgonia. Package
// [github.com/twinvec/twinvec/transforms] offers the same work as Beam transforms.
package twinvec
