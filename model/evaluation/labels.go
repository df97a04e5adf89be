package evaluation

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/twinvec/twinvec/model/classify"
)

// UnifyLabels gives topics that differ only in letter case and spaces one spelling, the first in sorted order.
func UnifyLabels(sets ...[]Story) {
	spellings := map[string]string{}
	for _, story := range slices.Concat(sets...) {
		for _, topic := range story.Topics {
			if first, ok := spellings[classify.LabelKey(topic)]; !ok || topic < first {
				spellings[classify.LabelKey(topic)] = topic
			}
		}
	}
	for _, stories := range sets {
		for _, story := range stories {
			for i, topic := range story.Topics {
				story.Topics[i] = spellings[classify.LabelKey(topic)]
			}
		}
	}
}

// CheckSplits refuses documents on which a classifier cannot be fitted and tested.
func CheckSplits(splits []Split) error {
	directions := Directions(splits)
	if len(splits) > 0 && len(directions) == 0 {
		return errors.New("classification needs both training and test documents: give --train-docs and --test-docs")
	}
	for _, direction := range directions {
		from, to := splits[direction[0]], splits[direction[1]]
		taught := countLabels(from.Train)
		if len(taught) < 2 {
			return fmt.Errorf("%s: every training document has the label %s, and a classifier needs two", from.Origin, someLabels(taught))
		}
		if err := checkShared(taught, to); err != nil {
			return err
		}
	}
	return nil
}

func checkShared(taught map[string]int, to Split) error {
	if slices.ContainsFunc(to.Test, func(doc Document) bool { return taught[doc.Label] > 0 }) {
		return nil
	}
	return fmt.Errorf("%s: no test label (%s) is among the training labels (%s); a class needs the same name in both languages",
		to.Origin, someLabels(countLabels(to.Test)), someLabels(taught))
}

func someLabels(counts map[string]int) string {
	const most = 5
	var quoted []string
	for _, label := range slices.Sorted(maps.Keys(counts)) {
		if len(quoted) == most {
			return strings.Join(quoted, ", ") + ", ..."
		}
		quoted = append(quoted, fmt.Sprintf("%.40q", label))
	}
	return strings.Join(quoted, ", ")
}
