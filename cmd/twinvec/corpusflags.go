package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/twinvec/twinvec/io/bitextio"
)

// addCorpusFlags adds the flags that say what a corpus does not say of itself.
func addCorpusFlags(cmd *cobra.Command, o *bitextio.Options) {
	flags := cmd.Flags()
	flags.StringSliceVar(&o.Langs, "langs", nil, "languages of files that do not name them, in order; among files that do, those to use")
	flags.StringVar(&o.Format, "format", "", strings.Join(bitextio.Formats(), ", ")+" (default: by the file's name and content)")
	flags.StringSliceVar(&o.Columns, "columns", nil, "the two columns of a table, by name or number")
	flags.StringVar(&o.Separator, "separator", "", "the character between a table's cells, or tab (default: by the content)")
	flags.StringVar(&o.Sheet, "sheet", "", "the sheet of a workbook that has several")
	flags.StringVar(&o.Encoding, "encoding", "", "encoding of text that is not UTF-8 and has no byte order mark, such as windows-1252")
}
