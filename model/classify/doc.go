// Package classify labels documents by their vectors.
package classify
