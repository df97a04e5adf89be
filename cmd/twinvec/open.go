package main

import (
	"context"
	"fmt"

	"github.com/twinvec/twinvec/io/modelio"
	"github.com/twinvec/twinvec/transforms/storage"
)

// openModel reads the model folder at a path or URL.
func openModel(ctx context.Context, folder string) (*modelio.Model, error) {
	m, err := modelio.Open(storage.Dir(ctx, folder))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", folder, err)
	}
	return m, nil
}
