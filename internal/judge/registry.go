package judge

import (
	"context"
	"io"
	"sync"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/child"
	"github.com/assay-eval/assay/internal/yamlfile"
)

// Factory makes a judge from the options in a project. A judge that is an
// [io.Closer] is closed after use.
type Factory func(options evidence.Value) (evidence.Judge, error)

var factories sync.Map // name to Factory

// Register makes a judge available as {adapter: name}. It panics if the name is taken.
func Register(name string, factory Factory) {
	if _, taken := factories.LoadOrStore(name, factory); taken {
		panic("judge: the adapter " + name + " is registered twice")
	}
}

// registered is a judge from the Go registry, or else a Python entry point.
type registered struct {
	name    string
	options evidence.Value
	// code holds the declared version and sources.
	code child.Spec
}

func (r registered) entryPoint() function {
	r.code.EntryPoint, r.code.Options = r.name, r.options
	return function{r.code}
}

func (r registered) validate() error { return r.entryPoint().validate() }

func (r registered) build(ctx context.Context, b *builder) (*Adapter, error) {
	factory, ok := factories.Load(r.name)
	if !ok {
		if err := b.env.EntryPoints.Check(r.entryPoint().spec); err != nil {
			return nil, err
		}
		return r.entryPoint().build(ctx, b)
	}
	revision, err := r.code.Revision(b.env.Dir)
	if err != nil {
		return nil, err
	}
	judge, err := factory.(Factory)(r.options)
	if err != nil {
		return nil, yamlfile.At(err, "options")
	}
	a := &Adapter{Name: r.name, Versioned: !revision.IsZero(), needs: judge.Needs(), cached: true, decide: judge.Judge}
	a.ID = identify("adapter", struct {
		Name     string         `json:"name"`
		Options  evidence.Value `json:"options,omitzero"`
		Revision child.Revision `json:"revision,omitzero"`
	}{r.name, r.options, revision})
	if closer, ok := judge.(io.Closer); ok {
		a.close = closer.Close
	}
	return a, nil
}
