package app

import (
	"context"

	"github.com/assay-eval/assay/internal/project/scaffold"
	"github.com/assay-eval/assay/internal/project/scaffold/promptfoo"
	"github.com/assay-eval/assay/notice"
)

// InitRequest asks for a new project.
type InitRequest struct {
	// From is a file of cases or outputs to write the project for, or a promptfoo config
	// to convert. Without one, the project is a small example.
	From string
	// File describes that file, where its columns' names do not.
	File FileHints
}

// FileHints say what a file cannot say of itself.
type FileHints = scaffold.Options

// Init writes a new project in the App's folder. It never overwrites a file.
func (a *App) Init(ctx context.Context, request InitRequest) (scaffold.Result, error) {
	switch {
	case promptfoo.IsConfig(request.From):
		return scaffold.FromPromptfoo(ctx, a.options.Dir, request.From, request.File)
	case request.From != "":
		return scaffold.From(a.options.Dir, request.From, request.File)
	case request.File != FileHints{}:
		return scaffold.Result{}, notice.Errorf(notice.InvalidRequest, "these options describe a file").Advise("name it with %s", notice.From)
	default:
		return scaffold.Example(a.options.Dir)
	}
}
