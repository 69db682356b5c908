package judge

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"strconv"
	"sync"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/text/disk"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// Expected gathers the expectations of a dataset's items, and then gives their judge.
type Expected struct {
	env Env

	mu    sync.Mutex
	built map[evidence.Value]*Adapter
	// size estimates the bytes held by built.
	size int
	// named judges may own processes, so they are built once and kept.
	named map[string]*Adapter
	// used holds the project's judges, models and files that the items rest on.
	used    map[evidence.ID]*Adapter
	inexact bool
	// texts holds the files that have been read, by path.
	texts map[string]string
}

const (
	// mostRemembered bounds Expected.size. Past it all are forgotten, which
	// costs little: those that items share are soon built again.
	mostRemembered = 2 << 20
	// adapterSize is roughly what a compiled expectation holds beyond its text.
	adapterSize = 1 << 10
)

// NewExpected returns an empty Expected.
func NewExpected(env Env) *Expected {
	return &Expected{env: env, built: map[evidence.Value]*Adapter{}, named: map[string]*Adapter{}, used: map[evidence.ID]*Adapter{}, texts: map[string]string{}}
}

// readOnce keeps a file's text, so that an expectation that is built again during a
// run is still the one that the ID covers.
func (e *Expected) readOnce(path string) (string, error) {
	if text, read := e.texts[path]; read {
		return text, nil
	}
	text, err := disk.ReadText(path)
	if err == nil {
		e.texts[path] = text
	}
	return text, err
}

// Add reports any fault in one item's expectations. It makes no call.
func (e *Expected) Add(ctx context.Context, expect []evidence.Value) error {
	_, err := e.all(ctx, expect)
	return err
}

// Judge returns the judge of an item's own checks and rubrics: PASS if all
// pass, and NOT_APPLICABLE if it has none. The ID covers what the items added
// so far use from the project, so it changes with that and with nothing else.
func (e *Expected) Judge() *Adapter {
	e.mu.Lock()
	defer e.mu.Unlock()
	used := slices.SortedFunc(maps.Values(e.used), func(a, b *Adapter) int { return bytes.Compare(a.ID[:], b.ID[:]) })
	a := composite(evidence.Expectations, nil, used...)
	a.Name, a.Exact, a.needs = evidence.Expectations, !e.inexact, evidence.Fields{Reads: ^evidence.Field(0)}
	a.questionFirstID = questionFirstIDOf(used)
	a.close = e.close
	a.decide = func(ctx context.Context, criterion evidence.Criterion, view evidence.View) (evidence.Verdict, error) {
		parts, err := e.all(ctx, view.Expect)
		if err != nil {
			return evidence.Verdict{}, err
		}
		return combine(ctx, freeFirst(parts), evidence.Fail, criterion, view)
	}
	a.forecast = func(ctx context.Context, criterion evidence.Criterion, view evidence.View) evidence.Usage {
		parts, _ := e.all(ctx, view.Expect) // what cannot be built makes no call
		return (&Adapter{parts: parts}).Forecast(ctx, criterion, view)
	}
	return a
}

// questionFirstIDOf is [Adapter.QuestionFirstID] for expectations, whose parts are a set.
func questionFirstIDOf(used []*Adapter) evidence.ID {
	ids := make([]evidence.ID, len(used))
	for i, part := range used {
		ids[i] = part.QuestionFirstID()
	}
	slices.SortFunc(ids, func(a, b evidence.ID) int { return bytes.Compare(a[:], b[:]) })
	return compositeID(evidence.Expectations, nil, slices.Compact(ids))
}

func (e *Expected) all(ctx context.Context, expect []evidence.Value) ([]*Adapter, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	parts := make([]*Adapter, len(expect))
	for i, source := range expect {
		parts[i] = e.built[source]
		if parts[i] != nil {
			continue
		}
		part, err := e.build(ctx, source)
		if err != nil {
			return nil, yamlfile.At(err, "expect", strconv.Itoa(i))
		}
		e.size += adapterSize + len(source.String())
		if e.size > mostRemembered {
			clear(e.built)
			e.size = 0
		}
		parts[i], e.built[source] = part, part
		e.inexact = e.inexact || !part.Exact
	}
	return parts, nil
}

func (e *Expected) build(ctx context.Context, source evidence.Value) (*Adapter, error) {
	var spec Spec
	if err := yamlfile.DecodeValue(source, &spec); err != nil {
		return nil, err
	}
	if err := spec.Validate(); err != nil {
		return nil, err
	}
	return (&builder{env: e.env, expected: e}).build(ctx, spec)
}

func (e *Expected) judgeNamed(ctx context.Context, name string) (*Adapter, error) {
	if a, ok := e.named[name]; ok {
		return a, nil
	}
	env := e.env
	env.Examples = nil // labels belong to criteria, which expectations are not
	a, err := New(ctx, Spec{Name: name}, evidence.Criterion{Name: evidence.Expectations}, env)
	if err == nil {
		id := evidence.Hash("named judge", []string{name, a.ID.String()})
		e.named[name], e.used[id] = a, &Adapter{ID: id, Versioned: a.Versioned, ready: a.Ready, code: a.Code()}
		e.used[id].questionFirstID = evidence.Hash("named judge", []string{name, a.QuestionFirstID().String()})
	}
	return a, err
}

func (e *Expected) close() error {
	e.mu.Lock()
	defer e.mu.Unlock()
	return closeAll(slices.Collect(maps.Values(e.named)))
}
