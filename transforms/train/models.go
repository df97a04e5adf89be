package train

import (
	"fmt"
	"strings"

	"github.com/twinvec/twinvec/model"
	"github.com/twinvec/twinvec/model/bae"
	"github.com/twinvec/twinvec/model/bivae"
	"github.com/twinvec/twinvec/model/contrast"
)

// Models lists the kinds of model. The first is the default.
var Models = []model.Definition{contrast.Definition, bivae.Definition, bae.Definition}

// Lookup returns the kind of model with this name, or the default for an empty one.
func Lookup(name string) (model.Definition, error) {
	var names []string
	for _, definition := range Models {
		if name == "" || definition.Name == name {
			return definition, nil
		}
		names = append(names, definition.Name)
	}
	return model.Definition{}, fmt.Errorf("there is no model %q; use %s", name, strings.Join(names, ", "))
}
