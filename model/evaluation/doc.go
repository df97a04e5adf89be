// Package evaluation measures bilingual vectors: cross-lingual document
// classification (CLDC) by either paper's protocol, word translation and
// sentence retrieval. docs/evaluation.md gives the definitions.
package evaluation
