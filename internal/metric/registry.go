package metric

import (
	"io"
	"sync"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/child"
	"github.com/assay-eval/assay/internal/yamlfile"
)

// Factory makes a metric from the options in a project. A metric that is an
// [io.Closer] is closed after use.
type Factory func(options evidence.Value) (evidence.Metric, error)

var factories sync.Map // name to Factory

// Register makes a metric available as {adapter: name}. It panics if the name is taken.
func Register(name string, factory Factory) {
	if _, taken := factories.LoadOrStore(name, factory); taken {
		panic("metric: the adapter " + name + " is registered twice")
	}
}

// registered is a metric from the Go registry, or else a Python entry point.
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

func (r registered) build(env Env) (*Adapter, error) {
	factory, ok := factories.Load(r.name)
	if !ok {
		if err := env.EntryPoints.Check(r.entryPoint().spec); err != nil {
			return nil, err
		}
		return r.entryPoint().build(env)
	}
	revision, err := r.code.Revision(env.Dir)
	if err != nil {
		return nil, err
	}
	metric, err := factory.(Factory)(r.options)
	if err != nil {
		return nil, yamlfile.At(err, "options")
	}
	a := &Adapter{Metric: metric, Versioned: !revision.IsZero()}
	a.ID = identify("adapter", struct {
		Name     string         `json:"name"`
		Options  evidence.Value `json:"options,omitzero"`
		Revision child.Revision `json:"revision,omitzero"`
	}{r.name, r.options, revision})
	if closer, ok := metric.(io.Closer); ok {
		a.close = closer.Close
	}
	return a, nil
}
