package docio

import (
	"io/fs"
	"slices"
	"strings"

	"github.com/twinvec/twinvec/io/langcode"
	"github.com/twinvec/twinvec/io/tableio"
	"github.com/twinvec/twinvec/io/textfile"
)

// Entry is a word and one of its translations, as written.
type Entry struct{ Source, Target string }

// ReadDictionary reads word pairs from one language to another: a table of two
// columns, or lines of two words with a space between them as in MUSE. A header
// that names the two languages, or source and target, chooses the columns.
func ReadDictionary(fsys fs.FS, name, from, to string, o tableio.Options) ([]Entry, error) {
	table, err := tableio.Open(fsys, name, o)
	if err != nil {
		return nil, err
	}
	defer func() { _ = table.Close() }()
	cellsOf := func(row tableio.Row) []string {
		if len(row.Cells) == 1 {
			return strings.FieldsFunc(row.Cells[0], func(r rune) bool { return r == ' ' || r == '\t' })
		}
		return row.Cells
	}
	source, target, skip := 0, 1, 0
	sample, _ := table.Sample() // the rows below meet the same fault
	headers := append([]tableio.Row{{Cells: table.Keys}}, sample...)
	for _, row := range headers {
		if s, t := languageColumn(cellsOf(row), from, "source", "src", "word"), languageColumn(cellsOf(row), to, "target", "tgt", "translation"); s >= 0 && t >= 0 && s != t {
			source, target, skip = s, t, row.Line
			break
		}
		if tableio.Filled(cellsOf(row)) == 2 && (len(row.Cells) > 1 || table.Format == tableio.Text) {
			break
		}
	}
	var entries []Entry
	for row, err := range table.All() {
		if err != nil {
			return nil, err
		}
		if row.Line <= skip || row.Blank() {
			continue
		}
		cells := cellsOf(row)
		entry := Entry{strings.TrimSpace(tableio.Cell(cells, source)), strings.TrimSpace(tableio.Cell(cells, target))}
		if entry.Source == "" || entry.Target == "" || len(row.Cells) == 1 && (len(cells) > 2 || table.Format != tableio.Text && usuallyFilled(sample) > 1) {
			return nil, textfile.Errorf(name, row.Line, "want a word and its translation, with a tab between them if either has several words")
		}
		entries = append(entries, entry)
	}
	if len(entries) == 0 {
		return nil, textfile.Errorf(name, 0, "the dictionary is empty")
	}
	return entries, nil
}

func languageColumn(header []string, lang string, names ...string) int {
	return slices.IndexFunc(header, func(name string) bool {
		return langcode.Recognise(name, []string{lang}) == lang || slices.Contains(names, fold(name))
	})
}
