package main

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/twinvec/twinvec/io/modelio"
	"github.com/twinvec/twinvec/model/space"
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

func languageCodes(m modelio.Manifest) (codes []string) {
	for _, language := range m.Languages {
		codes = append(codes, language.Code)
	}
	return codes
}

// modelLanguage returns the model's language that the user named.
func modelLanguage(m *modelio.Model, typed string) (*space.Language, error) {
	code, err := languageAmong(languageCodes(m.Manifest), typed)
	if err != nil {
		return nil, err
	}
	return m.Space.Language(code)
}

// addLanguageFlag adds a required flag for one of the languages of the model that is the first argument.
func addLanguageFlag(cmd *cobra.Command, typed *string, name, help string) {
	cmd.Flags().StringVar(typed, name, "", help)
	// Both fail only for a flag that does not exist.
	_ = cmd.MarkFlagRequired(name)
	_ = cmd.RegisterFlagCompletionFunc(name, func(cmd *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
		var manifest modelio.Manifest
		if len(args) > 0 {
			manifest, _ = modelio.ReadManifest(storage.Dir(cmd.Context(), args[0])) // without a model there is nothing to offer
		}
		return languageCodes(manifest), cobra.ShellCompDirectiveNoFileComp
	})
}

// writeOutput writes a file at a path or URL, whole or not at all.
func writeOutput(ctx context.Context, name string, fill func(io.Writer) error) error {
	return storage.Dir(ctx, storage.Join(name, "..")).Write(path.Base(filepath.ToSlash(name)), fill)
}

// checkNotInput refuses an output that is one of the inputs, by whatever name or link.
func checkNotInput(ctx context.Context, output string, inputs ...string) error {
	fsys := storage.Paths(ctx)
	written, err := fs.Stat(fsys, output)
	if err != nil {
		return nil // What does not exist is no input.
	}
	for _, input := range inputs {
		read, err := fs.Stat(fsys, input)
		if storage.Join(input) == storage.Join(output) || err == nil && os.SameFile(read, written) {
			return fmt.Errorf("%s is also an input, and would be overwritten; choose another name", output)
		}
	}
	return nil
}
