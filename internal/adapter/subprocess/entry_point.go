package subprocess

import (
	"context"
	"path/filepath"
	"sync"

	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// EntryPoints finds out whether Python entry points are installed, once for each.
type EntryPoints struct {
	find  func(Spec) error
	found sync.Map // interpreter and name to func() error
}

// NewEntryPoints looks from the project folder dir, until ctx ends.
func NewEntryPoints(ctx context.Context, dir string) *EntryPoints {
	return &EntryPoints{find: func(s Spec) error {
		dir, err := filepath.Abs(dir)
		if err != nil {
			return err
		}
		s.findOnly = true
		proc, _, err := (&Pool{spec: s, role: Function, dir: dir}).load(ctx, false, nil)
		if err == nil {
			proc.stop(0)
		}
		return yamlfile.At(err, "adapter")
	}}
}

// Check reports an entry point that is not installed. It imports none of the
// adapter's code. A nil EntryPoints checks nothing.
func (e *EntryPoints) Check(s Spec) error {
	if e == nil {
		return nil
	}
	once, _ := e.found.LoadOrStore([2]string{s.Interpreter, s.EntryPoint}, sync.OnceValue(func() error { return e.find(s) }))
	return once.(func() error)()
}
