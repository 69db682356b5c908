package judge

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"sync"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/yamlfile"
)

// Expectations returns the judge of an item's own checks and rubrics: PASS if
// all pass, and NOT_APPLICABLE if the item has none. Its ID covers the default
// model. It is not Exact; [CheckExpect] tells whether a dataset's expectations are.
func Expectations(env Env) *Adapter {
	e := newExpectations(env)
	var byModel evidence.ID
	if model, err := (&builder{env: env}).rubricModel(); err == nil { // without one, a rubric is refused at import
		byModel = model.ID
	}
	return &Adapter{
		Name: evidence.Expectations, ID: identify(evidence.Expectations, byModel), Versioned: true,
		needs: evidence.Fields{Reads: ^evidence.Field(0)}, close: e.close,
		decide: func(ctx context.Context, criterion evidence.Criterion, view evidence.View) (evidence.Verdict, error) {
			parts, err := e.all(ctx, view.Expect)
			if err != nil {
				return evidence.Verdict{}, err
			}
			return combine(ctx, freeFirst(parts), evidence.Fail, criterion, view)
		},
		forecast: func(ctx context.Context, criterion evidence.Criterion, view evidence.View) evidence.Usage {
			parts, _ := e.all(ctx, view.Expect) // what cannot be built makes no call
			return (&Adapter{parts: parts}).Forecast(ctx, criterion, view)
		},
	}
}

// CheckExpect reports any fault in an item's expectations, and whether they
// are all exact checks. It makes no call.
func CheckExpect(expect []evidence.Value, env Env) (exact bool, err error) {
	e := newExpectations(env)
	parts, err := e.all(context.Background(), expect)
	exact = !slices.ContainsFunc(parts, func(part *Adapter) bool { return !part.Exact })
	return exact && err == nil, errors.Join(err, e.close())
}

// expectations builds the judges that items ask for, and remembers some.
type expectations struct {
	env Env

	mu    sync.Mutex
	built map[evidence.Value]*Adapter
	// named judges may own processes, so they are built once and kept.
	named map[string]*Adapter
	// size estimates the bytes held by built.
	size int
}

const (
	// mostRemembered bounds expectations.size. Past it all are forgotten, which
	// costs little: those that items share are soon built again.
	mostRemembered = 2 << 20
	// adapterSize is roughly what a compiled expectation holds beyond its text.
	adapterSize = 1 << 10
)

func newExpectations(env Env) *expectations {
	return &expectations{env: env, built: map[evidence.Value]*Adapter{}, named: map[string]*Adapter{}}
}

func (e *expectations) all(ctx context.Context, expect []evidence.Value) ([]*Adapter, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	parts := make([]*Adapter, len(expect))
	for i, source := range expect {
		if parts[i] = e.built[source]; parts[i] != nil {
			continue
		}
		part, err := e.build(ctx, source)
		if err != nil {
			return nil, yamlfile.At(err, "expect", strconv.Itoa(i))
		}
		if e.size += adapterSize + len(source.String()); e.size > mostRemembered {
			clear(e.built)
			e.size = 0
		}
		parts[i], e.built[source] = part, part
	}
	return parts, nil
}

func (e *expectations) build(ctx context.Context, source evidence.Value) (*Adapter, error) {
	var spec Spec
	if err := yamlfile.DecodeValue(source, &spec); err != nil {
		return nil, err
	}
	if err := spec.Validate(); err != nil {
		return nil, err
	}
	return (&builder{env: e.env, shared: e.judgeNamed}).build(ctx, spec)
}

func (e *expectations) judgeNamed(ctx context.Context, name string) (*Adapter, error) {
	if a, ok := e.named[name]; ok {
		return a, nil
	}
	env := e.env
	env.Examples = nil // labels belong to criteria, which expectations are not
	a, err := New(ctx, Spec{Name: name}, evidence.Criterion{Name: evidence.Expectations}, env)
	if err == nil {
		e.named[name] = a
	}
	return a, err
}

func (e *expectations) close() error {
	e.mu.Lock()
	defer e.mu.Unlock()
	return closeAll(slices.Collect(maps.Values(e.named)))
}
