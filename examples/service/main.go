// Command service shows a Go program that uses a model without Beam.
//
//	service MODEL de en "Wo ist meine Rechnung?"
package main

import (
	"fmt"
	"log"
	"os"
	"sync"

	"github.com/twinvec/twinvec"
)

func main() {
	folder, lang, other, text := os.Args[1], os.Args[2], os.Args[3], os.Args[4]
	model, err := twinvec.Open(os.DirFS(folder))
	if err != nil {
		log.Fatal(err)
	}
	var requests sync.WaitGroup
	requests.Go(func() { fmt.Println(model.Embed(lang, text)) })
	requests.Go(func() { fmt.Println(model.Translate(lang, other, text, 3)) })
	requests.Go(func() { fmt.Println(model.Classify(lang, text)) })
	requests.Wait()
}
