package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/twinvec/twinvec/io/docio"
	"github.com/twinvec/twinvec/model/classify"
	"github.com/twinvec/twinvec/pipelines"
	"github.com/twinvec/twinvec/runners"
	"github.com/twinvec/twinvec/transforms"
	"github.com/twinvec/twinvec/transforms/storage"
)

func init() { register(predictCommand) }

type predictFlags struct {
	classifierFlags
	runner      runners.Options
	work        string
	keepColumns bool
}

func predictCommand(a *app) *cobra.Command {
	var f predictFlags
	cmd := &cobra.Command{
		Use:   "predict MODEL [DOCS] --lang LANG",
		Short: "Label documents with a classifier from fit",
		Long: `Write id, label, score and coverage for every document, in input order.

DOCS is a table (CSV, TSV, xlsx, JSONL), plain text with one document a line, or a
folder of files. Without it, stdin is read. The score is the label's probability.
Coverage is the share of the words that the model was trained on; a document with
none gets no label. Rows that are plainly in another language are named on stderr,
and in the note that --json and --keep-columns add.`,
		Example: `  twinvec predict m tickets.fr.csv --lang fr > labelled.tsv
  twinvec predict m tickets.xlsx --lang-column Locale --keep-columns > labelled.csv`,
		Args: positional("MODEL", "[DOCS]"),
		RunE: func(cmd *cobra.Command, args []string) error {
			return f.run(cmd.Context(), a, args[0], append(args, storage.Stdin)[1])
		},
	}
	f.add(cmd)
	cmd.Flags().BoolVar(&f.keepColumns, "keep-columns", false, "write the input's own columns and then the results, as CSV for a spreadsheet")
	cmd.Flags().StringVar(&f.work, "work", "", "`folder` that the workers share, for a run on a cluster")
	f.runner.AddFlags(cmd.Flags())
	return cmd
}

func (f *predictFlags) run(ctx context.Context, a *app, folder, input string) error {
	if f.keepColumns && a.json {
		return errors.New("--keep-columns writes CSV, so it cannot go with --json")
	}
	if err := f.resolve(ctx, folder, input); err != nil {
		return err
	}
	out := &predictions{app: a, keepColumns: f.keepColumns, bar: a.progress("labelling", 0, "documents")}
	defer out.bar.finish()
	if err := pipelines.Predict(ctx, a.env(f.runner), pipelines.PredictParams{Model: folder, Name: f.name, Documents: f.docs, Work: f.work}, out); err != nil {
		return err
	}
	if err := out.table.flush(); err != nil {
		return err
	}
	out.bar.logf("labelled %d of %s", out.labelled, countOf(out.total, "document"))
	for _, n := range out.notes {
		a.warnf("%s: %s (id %s)", countOf(n.rows, "row"), n.text, strings.Join(n.ids, ", "))
	}
	if !f.keepColumns && !a.json && slices.ContainsFunc(out.notes, func(n *note) bool { return n.rows > mostIDs }) {
		a.warnf("to mark each of these rows in the output, add --keep-columns or --json")
	}
	return nil
}

// predictions writes predict's rows, and keeps count of their notes.
type predictions struct {
	app         *app
	keepColumns bool
	bar         *progress

	table           table
	total, labelled int
	notes           []*note
}

const mostIDs = 10

// note is a remark on some rows, with the ids of the first few.
type note struct {
	text string
	rows int
	ids  []string
}

func (p *predictions) Start(docs *docio.Reader) {
	columns := []string{"id", "label", "score", "coverage", "note"}
	switch {
	case p.keepColumns:
		p.table = newSheet(p.app.out(), docs.Separator == ';', keptColumns(docs.Columns, columns[1:]))
	case p.app.json:
		p.table = p.app.table(columns...)
	default:
		p.table = p.app.table(columns[:4]...)
	}
}

// keptColumns puts the added columns after the input's own, under names that it does not use.
func keptColumns(own, added []string) []string {
	columns := slices.Clone(own)
	for _, name := range added {
		for slices.ContainsFunc(own, func(column string) bool { return strings.EqualFold(strings.TrimSpace(column), name) }) {
			name = "predicted_" + name
		}
		columns = append(columns, name)
	}
	return columns
}

func (p *predictions) Write(docs transforms.DocumentBatch, results []classify.Prediction) error {
	var cells []any
	for i, doc := range docs {
		result := results[i]
		if cells = append(cells[:0], doc.ID); p.keepColumns {
			cells = cells[:0]
			for _, cell := range doc.Cells {
				cells = append(cells, cell)
			}
		}
		if result.Label == "" {
			cells = append(cells, nil, nil, result.Coverage)
		} else {
			cells = append(cells, result.Label, result.Score, result.Coverage)
			p.labelled++
		}
		remark := remarkOn(doc, result)
		if p.count(remark, doc.ID); p.keepColumns || p.app.json {
			cells = append(cells, remark)
		}
		if err := p.table.row(cells...); err != nil {
			return err
		}
	}
	p.total += len(docs)
	p.bar.set(int64(p.total))
	return p.table.flush()
}

func remarkOn(doc docio.Document, result classify.Prediction) string {
	switch {
	case doc.Lang == "":
		return "no label, since the language is blank"
	case result.Lang == "":
		return "no label, since the model lacks the language"
	case result.Lang != doc.Lang:
		return fmt.Sprintf("in another language: read as %s, not %s", result.Lang, doc.Lang)
	case result.Label == "":
		return "no label, since the model knows none of the words"
	case result.Foreign:
		return "in another language than " + doc.Lang + ", to judge by the few known words"
	}
	return ""
}

func (p *predictions) count(remark, id string) {
	if remark == "" {
		return
	}
	i := slices.IndexFunc(p.notes, func(n *note) bool { return n.text == remark })
	if i < 0 {
		i, p.notes = len(p.notes), append(p.notes, &note{text: remark})
	}
	n := p.notes[i]
	if n.rows++; n.rows <= mostIDs {
		n.ids = append(n.ids, id)
	} else if n.rows == mostIDs+1 {
		n.ids = append(n.ids, "...")
	}
}
