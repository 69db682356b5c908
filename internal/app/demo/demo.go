// Package demo is the example project that assay demo writes: two versions of a
// small program, a lenient judge, and labels by rule that correct it. Nothing
// in it is scripted, and it needs no key or network.
package demo

import (
	"context"
	"embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/judge"
	"github.com/assay-eval/assay/internal/adapter/target"
	"github.com/assay-eval/assay/internal/label"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/text/disk"
	"github.com/assay-eval/assay/notice"
)

//go:embed project
var files embed.FS

const (
	application = "demo-helpdesk"
	// Criterion is the one that the demo labels.
	Criterion = "correct"
	// Labels is how many traces of each arm the demo labels.
	Labels = 80
)

// The adapters are always there, so that every command works in the demo's folder.
func init() {
	target.Register(application, newHelpdesk)
	judge.Register("demo-wording", func(evidence.Value) (evidence.Judge, error) { return wordingJudge{}, nil })
}

// Write puts the project in dir. One that an earlier demo wrote is left as it
// is, edits and all, and any other content is refused.
func Write(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if len(entries) > 0 {
		if !isDemo(dir) {
			return notice.Errorf(notice.Exists, "%s is not empty", dir).Advise("name another folder, as in %s", notice.Demo.On("my-demo"))
		}
		return nil
	}
	tree, err := fs.Sub(files, "project")
	if err != nil {
		return err
	}
	cases, err := casesCSV()
	if err != nil {
		return err
	}
	if err := os.CopyFS(dir, tree); err != nil {
		return err
	}
	return disk.WriteFile(filepath.Join(dir, "cases.csv"), cases)
}

func isDemo(dir string) bool {
	p, err := project.Load(dir)
	return err == nil && len(p.Arms) > 0 && p.Arms[0].Spec.Adapter == application
}

// Label draws a blind sample of a run and labels it by rule.
func Label(ctx context.Context, s *results.Store, run store.Run) error {
	queue, err := label.Open(ctx, s, label.Options{Run: run, Criterion: Criterion})
	if err != nil {
		return err
	}
	by := label.Labeller{Name: "same-figure", Source: evidence.ByRule}
	progress, err := queue.Progress(ctx, by)
	if err != nil || progress.Answered >= Labels {
		return err
	}
	_, err = queue.AnswerBy(ctx, label.Request{By: by, N: Labels - progress.Answered}, labelByRule)
	return err
}
