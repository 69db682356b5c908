package judge

import (
	"context"
	"io"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/subprocess"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

var registry subprocess.Registry[evidence.Judge]

// Register makes a judge available as {adapter: name}, in place of any of that
// name. A judge that is an [io.Closer] is closed after use.
func Register(name string, factory subprocess.Factory[evidence.Judge]) { registry.Add(name, factory) }

// registered is a judge from the Go registry, or else a Python entry point.
type registered struct{ function }

func (r registered) build(ctx context.Context, b *builder) (*Adapter, error) {
	found, err := registry.Find(r.spec, b.env.Dir, b.env.EntryPoints)
	if err != nil {
		return nil, err
	}
	if found == nil {
		return r.function.build(ctx, b)
	}
	judge, err := found.Factory(found.Options)
	if err != nil {
		return nil, yamlfile.At(err, "options")
	}
	a := &Adapter{Name: found.Name, Versioned: !found.Revision.IsZero(), needs: judge.Needs(), cached: true, decide: judge.Judge}
	a.blindWithout = a.needs.Activity()
	a.ID, a.code = identify("adapter", found), found.Revision.Code()
	if closer, ok := judge.(io.Closer); ok {
		a.close = closer.Close
	}
	return r.withRedaction(b, a), nil
}
