package scaffold

import (
	"context"

	"github.com/assay-eval/assay/internal/project/scaffold/promptfoo"
	"github.com/assay-eval/assay/notice"
)

// FromPromptfoo writes in dir the project that is the equal of a promptfoo config.
func FromPromptfoo(ctx context.Context, dir, path string, options Options) (Result, error) {
	if options != (Options{}) {
		return Result{}, notice.Errorf(notice.InvalidRequest, "%s is a promptfoo config, and the other options describe a table: leave them out", path)
	}
	converted, summary, err := promptfoo.Convert(ctx, dir, path)
	if err != nil {
		return Result{}, err
	}
	files := make([]newFile, len(converted))
	for i, file := range converted {
		files[i] = newFile{file.Name, file.Content}
	}
	written, err := create(dir, files...)
	return Result{Files: written, Converted: &summary}, err
}
