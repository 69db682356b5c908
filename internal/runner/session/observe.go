package session

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/theory/jsonpath"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model/call"
	"github.com/assay-eval/assay/internal/text/secret"
)

// observer is a built [Observer].
type observer struct {
	boundary
	subject string
	spec    Observer
	at      []string
	path    *jsonpath.Path
}

func (ex *Executor) newObserver(subject string, spec Observer) (o observer, err error) {
	o = observer{subject: subject, spec: spec, at: slices.Compact(slices.Sorted(slices.Values(spec.At)))}
	if len(o.at) == 0 {
		o.at = []string{atEnd}
	}
	if spec.File != "" {
		o.boundary, err = ex.newFile(spec.File)
	} else {
		others := len(ex.code)
		o.boundary, err = ex.newBoundary(spec.Action)
		ex.code[others:].ReadsState()
	}
	if err == nil && spec.Path != "" {
		o.provenance += " " + spec.Path
		o.path, err = jsonpath.Parse(spec.Path)
	}
	return o, err
}

func (o observer) read(ctx context.Context, e *execution) (evidence.Value, error) {
	value, err := o.reach(ctx, e)
	switch {
	case err != nil:
		return evidence.Value{}, err
	case o.path == nil:
		return value, nil
	}
	switch nodes := o.path.Select(value.Any()); {
	case o.path.Query().Singular() == nil:
		return evidence.ValueOf([]any(nodes))
	case len(nodes) == 0:
		return evidence.Value{}, fmt.Errorf("there is nothing at %s", o.spec.Path)
	default:
		return evidence.ValueOf(nodes[0])
	}
}

// observe takes the readings that are due at a point. One that fails is recorded
// as lost, unless its error means that the run should stop.
func (e *execution) observe(ctx context.Context, point string) error {
	after := len(e.trace.Steps)
	for _, o := range e.executor.observers {
		taken := func(earlier evidence.Observation) bool { return earlier.Subject == o.subject && earlier.After == after }
		if !slices.Contains(o.at, point) || slices.ContainsFunc(e.trace.Observations, taken) {
			continue
		}
		reading := evidence.Observation{Subject: o.subject, After: after, Boundary: o.kind, Provenance: o.provenance, Visible: o.spec.Visible}
		var err error
		reading.Value, err = o.read(ctx, e)
		if stopsRun(err) {
			return apparatus("the observation "+o.subject, err)
		}
		if err != nil {
			reading.Lost = e.anonymous(secret.Scrub(err.Error()))
			if !o.spec.Optional {
				e.trace.Gaps = append(e.trace.Gaps, reading.Gap())
			}
		}
		e.trace.Observations = append(e.trace.Observations, reading)
	}
	return nil
}

func stopsRun(err error) bool {
	fault, ok := errors.AsType[*evidence.ApparatusError](err)
	return ok && fault.Fatal || errors.Is(err, call.ErrDraining)
}

// captureTerms are what a capture contract can ask for. Each lists what is missing.
var captureTerms = map[string]func(evidence.Execution) []string{
	"tool_results": unansweredCalls,
	"retrieved": func(e evidence.Execution) []string {
		return missingIf(e.Trace.Count(evidence.StepRetrieval) == 0, "the retrieved documents")
	},
	"usage": func(e evidence.Execution) []string {
		return missingIf(e.Usage.Calls == 0 || e.Usage.Unmetered > 0, "the cost of every call")
	},
}

func missingIf(missing bool, what string) []string {
	if missing {
		return []string{what}
	}
	return nil
}

// unansweredCalls pairs each result with the earliest open call of its ID,
// because providers reuse IDs.
func unansweredCalls(e evidence.Execution) (gaps []string) {
	steps := e.Trace.Steps
	var open []int
	for i, step := range steps {
		switch step.Kind {
		case evidence.StepToolCall:
			open = append(open, i)
		case evidence.StepToolResult:
			if at := slices.IndexFunc(open, func(call int) bool { return steps[call].CallID == step.CallID }); at >= 0 {
				open = slices.Delete(open, at, at+1)
			}
		}
	}
	for _, call := range open {
		gaps = append(gaps, fmt.Sprintf("the result of the tool call at step %d", call+1))
	}
	return gaps
}

// settleCapture holds a finished execution against the capture contract.
func (ex *Executor) settleCapture(e *evidence.Execution) {
	for _, term := range slices.Compact(slices.Sorted(slices.Values(ex.spec.Capture))) {
		e.Trace.Gaps = append(e.Trace.Gaps, captureTerms[term](*e)...)
	}
	e.Trace.Capture = evidence.CaptureComplete
	if len(e.Trace.Gaps) > 0 {
		e.Trace.Capture = evidence.CaptureIncomplete
	}
}
