package metric

import (
	"io"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/subprocess"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

var registry subprocess.Registry[evidence.Metric]

// Register makes a metric available as {adapter: name}, in place of any of that
// name. A metric that is an [io.Closer] is closed after use.
func Register(name string, factory subprocess.Factory[evidence.Metric]) { registry.Add(name, factory) }

// registered is a metric from the Go registry, or else a Python entry point.
type registered struct{ function }

func (r registered) build(env Env) (*Adapter, error) {
	found, err := registry.Find(r.spec, env.Dir, env.EntryPoints)
	if err != nil {
		return nil, err
	}
	if found == nil {
		return r.function.build(env)
	}
	metric, err := found.Factory(found.Options)
	if err != nil {
		return nil, yamlfile.At(err, "options")
	}
	a := &Adapter{Metric: metric, Versioned: !found.Revision.IsZero(), Code: found.Revision.Code(), redactor: r.spec.ArgumentRedactor(env.Calls)}
	a.spender = env.Calls.Spender("metric " + found.Name)
	a.AsksAbout = metric.Needs().Activity()
	a.ID = a.redactor.Cover(identify("adapter", found))
	if closer, ok := metric.(io.Closer); ok {
		a.close = closer.Close
	}
	return a, nil
}
