package subprocess

import (
	"sync"

	"github.com/assay-eval/assay/evidence"
)

// Factory makes a Go adapter from the options in a project.
type Factory[T any] func(options evidence.Value) (T, error)

// Registry holds the Go adapters of one kind, by name. They come ahead of any
// Python entry point of the same name.
type Registry[T any] struct {
	factories sync.Map // name to Factory[T]
}

// Add registers a factory in place of any of that name.
func (r *Registry[T]) Add(name string, factory Factory[T]) { r.factories.Store(name, factory) }

// Registered is a Go adapter as a project configures it. Its JSON is its identity.
type Registered[T any] struct {
	Name     string         `json:"name"`
	Options  evidence.Value `json:"options,omitzero"`
	Revision Revision       `json:"revision,omitzero"`
	Factory  Factory[T]     `json:"-"`
}

// Find returns the Go adapter that has the name of a spec's entry point. If
// there is none it returns nil, with an error unless Python has one.
func (r *Registry[T]) Find(s Spec, dir string, python *EntryPoints) (*Registered[T], error) {
	factory, ok := r.factories.Load(s.EntryPoint)
	if !ok {
		return nil, python.Check(s)
	}
	revision, err := s.Revision(dir)
	if err != nil {
		return nil, err
	}
	return &Registered[T]{s.EntryPoint, s.Options.Value, revision, factory.(Factory[T])}, nil
}

// Named returns the spec of {adapter: name}, with s's other keys.
func (s Spec) Named(name string, options Options) Spec {
	s.EntryPoint, s.Options = name, options
	return s
}
