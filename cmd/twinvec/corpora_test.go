package main

import (
	"fmt"
	"html"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/twinvec/twinvec/internal/testenv"
)

// sampleSides returns the lines of the sample corpus.
func sampleSides(t *testing.T) (en, de []string) {
	t.Helper()
	dir := testenv.Sample(t)
	side := func(name string) []string {
		return strings.Split(strings.TrimSpace(readFile(t, filepath.Join(dir, name))), "\n")
	}
	return side("corpus.en"), side("corpus.de")
}

// writeSides writes NAME.en and NAME.de.
func writeSides(t *testing.T, dir, name string, en, de []string) {
	t.Helper()
	writeFile(t, dir, name+".en", strings.Join(en, "\n")+"\n")
	writeFile(t, dir, name+".de", strings.Join(de, "\n")+"\n")
}

// trainBriefly trains a tiny model, and returns its folder too.
func trainBriefly(t *testing.T, stdin string, args ...string) (outcome, string) {
	t.Helper()
	out := filepath.Join(t.TempDir(), "m")
	return runWithInput(t, stdin, append([]string{"train", "--out", out, "--dim", "8", "--epochs", "1"}, args...)...), out
}

func TestEveryFormatTrainsTheSameModel(t *testing.T) {
	en, de := sampleSides(t)
	each := func(layout string, escape func(string) string) string {
		var b strings.Builder
		for i := range en {
			fmt.Fprintf(&b, layout+"\n", escape(en[i]), escape(de[i]))
		}
		return b.String()
	}
	dir := t.TempDir()
	writeSides(t, dir, "plain/a", en, de)
	result, model := trainBriefly(t, "", filepath.Join(dir, "plain"))
	result.ok(t)
	want := readFile(t, filepath.Join(model, "de.vec"))
	memory := "<tmx><body>" + each(`<tu><tuv lang="DE-de"><seg>%[2]s</seg></tuv><tuv lang="en-GB"><seg><bpt>{\b </bpt>%[1]s</seg></tuv></tu>`, html.EscapeString) + "</body></tmx>"
	for _, path := range []string{
		"-",
		writeFile(t, dir, "de.po", each("msgid %q\nmsgstr %q\n", strings.Clone)),
		writeFile(t, dir, "a.jsonl", each(`{"translation": {"en": %q, "de": %q}}`, strings.Clone)),
		writeFile(t, dir, "a.de-en.tsv", each("%[2]s\t%[1]s\tCC-BY 2.0 Attribution", strings.Clone)),
	} {
		result, model := trainBriefly(t, memory, path)
		if result.ok(t); readFile(t, filepath.Join(model, "de.vec")) != want {
			t.Errorf("%s gave other vectors than line-aligned files", path)
		}
	}
}

func TestTrainRefusesRuinousCorpora(t *testing.T) {
	en, de := sampleSides(t)
	dir := t.TempDir()
	writeSides(t, dir, "unequal/a", en, de[1:])
	writeSides(t, dir, "lost/a", en, slices.Delete(slices.Clone(de), 200, 201))
	writeSides(t, dir, "slipped/a", en[:len(en)-1], slices.Delete(slices.Clone(de), 200, 201))
	writeSides(t, dir, "swapped/a", en[:200], de[:200])
	writeSides(t, dir, "swapped/b", de[200:], en[200:])
	writeSides(t, dir, "same/a", en[1:], en[:len(en)-1])
	writeSides(t, dir, "landing/a", en, de)
	writeFile(t, dir, "landing/b.en", "Its partner is still on its way.\n")
	writeFile(t, dir, "cut/a.tmx.gz", "\x1f\x8b\x08")
	for folder, want := range map[string]string{
		"unequal": "has 400 lines but", "slipped": "out of step near line 20", "swapped": "swapped",
		"lost": "same number, and these go out of step near line 20",
		"same": "same language", "landing": "b.en: no partner", "cut": "truncated", "*.none": "no file matches",
	} {
		result, _ := trainBriefly(t, "", filepath.Join(dir, folder))
		result.fails(t, want)
	}
	result, _ := trainBriefly(t, "", filepath.Join(dir, "slipped"), "--skip-checks")
	result.ok(t)
}

func TestTrainNamesTheSlipInARealMemory(t *testing.T) {
	result, _ := trainBriefly(t, "", testenv.Shared(t, "data/formats/tico19.en-fr.tmx"))
	if said := result.ok(t).stdout + result.stderr; !strings.Contains(said, "462") || !strings.Contains(said, "735") {
		t.Errorf("units 462 to 735 are not named:\n%s", said)
	}
}
