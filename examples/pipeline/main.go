// Command pipeline shows a twinvec transform in a Beam pipeline of one's own. It takes Beam's flags.
//
//	pipeline --model=MODEL --lang=de --input=texts.txt --output=vectors.txt
package main

import (
	"context"
	"flag"
	"fmt"
	"log"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/io/textio"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/x/beamx"

	"github.com/twinvec/twinvec/transforms"
)

var (
	model  = flag.String("model", "", "model folder")
	lang   = flag.String("lang", "", "language of the texts")
	input  = flag.String("input", "", "file with a text on each line")
	output = flag.String("output", "", "file to write")
)

func keyByText(text string) (string, string)      { return text, text }
func format(text string, vector []float32) string { return fmt.Sprint(text, "\t", vector) }

func init() {
	register.Function1x2(keyByText)
	register.Function2x1(format)
}

func main() {
	flag.Parse()
	beam.Init()
	p, s := beam.NewPipelineWithRoot()
	texts := beam.ParDo(s, keyByText, textio.Read(s, *input))
	vectors := beam.Must(transforms.Embed(s, texts, transforms.EmbedParams{Model: *model, Lang: *lang}))
	textio.Write(s, *output, beam.ParDo(s, format, vectors))
	if err := beamx.Run(context.Background(), p); err != nil {
		log.Fatal(err)
	}
}
