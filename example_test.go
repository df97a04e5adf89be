package twinvec_test

import (
	"context"
	"fmt"
	"log"

	"github.com/twinvec/twinvec"
	"github.com/twinvec/twinvec/internal/testmodel"
)

// folder stands for os.DirFS("m"), an embed.FS, or any other fs.FS that holds a model.
var folder = testmodel.FittedFS()

func Example() {
	model, err := twinvec.Open(folder)
	if err != nil {
		log.Fatal(err)
	}
	vector, _ := model.Embed("fr", "Mon colis est perdu.")
	words, _ := model.Translate("fr", "en", "colis", 1)
	prediction, _ := model.Classify("fr", "Mon colis est perdu.")
	fmt.Println(len(vector), words[0].Word, prediction.Label)
	// Output: 96 parcel delivery
}

func ExampleModel_Score() {
	model, _ := twinvec.Open(folder)
	verdict, _ := model.Score("en", "fr", "Pay 100 euros", "Payer 900 euros")
	fmt.Println(verdict.Score >= twinvec.Likely, verdict.Reason)
	// Output: false numbers disagree
}

func ExampleModel_GlossaryOf() {
	model, _ := twinvec.Open(folder)
	entries, _ := model.GlossaryOf(context.Background(), "en", "fr", []string{"Invoice", "refund"})
	for _, entry := range entries {
		fmt.Println(entry.Source, entry.Target, entry.Mutual)
	}
	// Output:
	// Invoice facture true
	// refund remboursement true
}

func ExampleModel_Mine() {
	model, _ := twinvec.Open(folder)
	english := []string{"The train leaves tomorrow.", "My parcel is lost."}
	french := []string{"Mon colis est perdu.", "Un enfant lit un livre."}
	pairs, _ := model.Mine(context.Background(), "en", "fr", english, french, twinvec.Likely)
	for _, pair := range pairs {
		fmt.Println(english[pair.A], french[pair.B])
	}
	// Output: My parcel is lost. Mon colis est perdu.
}
