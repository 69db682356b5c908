// Package metric turns a project's metric definitions into things that compute
// a number for each trace.
package metric

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/subprocess"
	"github.com/assay-eval/assay/internal/model/call"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// Spec is a metric as a project writes it. It holds the keys of exactly one kind.
type Spec struct {
	Expr      string `json:"expr,omitempty" jsonschema:"An expression over the item and the trace, such as len(output)."`
	Recorded  string `json:"recorded,omitempty" jsonschema:"The column, or JSONPath, of a score that is already in a recorded arm's row."`
	Recall    *int   `json:"recall,omitzero" jsonschema:"Recall among this many retrieved documents; 0 for all."`
	Precision *int   `json:"precision,omitzero" jsonschema:"Precision among this many retrieved documents; 0 for all."`
	MRR       *int   `json:"mrr,omitzero" jsonschema:"Reciprocal rank among this many retrieved documents; 0 for all."`
	NDCG      *int   `json:"ndcg,omitzero" jsonschema:"nDCG among this many retrieved documents; 0 for all."`
	subprocess.Spec
	Adapter string             `json:"adapter,omitempty" jsonschema:"The name of a metric registered in Go or as a Python entry point."`
	Options subprocess.Options `json:"options,omitzero" jsonschema:"Keyword arguments for a function, or settings for an adapter."`
	Better  string             `json:"better,omitempty" jsonschema:"Which way is better: higher (the default) or lower."`
}

// Env is what metrics need from the project and the run.
type Env struct {
	// Dir is the project's folder.
	Dir         string
	Concurrency int
	// Calls, if set, redacts what users' code is given, and holds it to the cap.
	Calls *call.Client
	// EntryPoints, if set, checks the adapters that are left to Python.
	EntryPoints *subprocess.EntryPoints
}

// Adapter is a metric that is ready to use.
type Adapter struct {
	evidence.Metric
	ID evidence.ID
	// Versioned is false if assay cannot tell when the metric changes.
	Versioned     bool
	LowerIsBetter bool
	// AsksAbout is the activity without sight of which the metric has no value.
	AsksAbout evidence.Activity
	// Code follows the files of a metric that is users' code.
	Code subprocess.Codes

	// sight, if set, gives the view with what the metric counts taken as seen where it was.
	sight    func(evidence.View) evidence.View
	redactor subprocess.ArgumentRedactor
	// spender is nil for a metric that runs no code of the user's.
	spender      *call.Spender
	ready, close func() error
}

// kind is the configuration of one kind of metric.
type kind interface {
	// validate does no I/O.
	validate() error
	build(Env) (*Adapter, error)
}

func (s Spec) kinds() (set []kind) {
	for _, r := range s.retrievals() {
		if r.cutoff != nil {
			set = append(set, r)
		}
	}
	if s.Expr != "" {
		set = append(set, expression(s.Expr))
	}
	if s.Recorded != "" {
		set = append(set, recorded(s.Recorded))
	}
	if s.IsSet() {
		set = append(set, function{s.WithOptions(s.Options)})
	}
	if s.Adapter != "" {
		set = append(set, registered{function{s.Named(s.Adapter, s.Options)}})
	}
	return set
}

// Validate checks the spec without reading any file.
func (s Spec) Validate() error {
	set := s.kinds()
	switch {
	case len(set) != 1:
		return errors.New("give exactly one of expr, recorded, recall, precision, mrr, ndcg, python, javascript, command and adapter")
	case s.Better != "" && s.Better != "higher" && s.Better != "lower":
		return yamlfile.At(fmt.Errorf("%q is not a direction: write higher or lower", s.Better), "better")
	case s.Adapter == "" && s.ValidateOptions(s.Options) != nil:
		return s.ValidateOptions(s.Options)
	case s.Adapter == "" && !s.IsSet() && (s.Version != "" || s.Sources != nil || s.Timeout != 0 || s.Unredacted):
		return errors.New("version, sources, timeout and unredacted apply only to a function or an adapter")
	case s.Adapter == "" && !s.IsSet():
		return errors.Join(set[0].validate(), s.Spec.Validate())
	}
	return set[0].validate()
}

// New builds a metric. It starts no process.
func New(spec Spec, env Env) (*Adapter, error) {
	if err := spec.Validate(); err != nil {
		return nil, err
	}
	a, err := spec.kinds()[0].build(env)
	if err != nil {
		return nil, err
	}
	a.LowerIsBetter = spec.Better == "lower"
	return a, nil
}

// Measure takes the full view and shows the metric only what it needs. Without
// required evidence there is no value. NaN or an infinity is an error.
func (a *Adapter) Measure(ctx context.Context, view evidence.View) (float64, bool, error) {
	needs := a.Needs()
	if len(view.Lacks(needs)) > 0 || a.WhyUnseen(view) != "" {
		return 0, false, nil
	}
	shown := view.Select(needs)
	shown.Facts = view.Facts
	view, err := a.redactor.View(ctx, shown)
	if err != nil {
		return 0, false, err
	}
	value, ok, err := a.measure(ctx, view)
	if err != nil || !ok {
		return 0, false, err
	}
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return 0, false, fmt.Errorf("the metric gave %v: give a finite number, or none", value)
	}
	return value, true, nil
}

func (a *Adapter) measure(ctx context.Context, view evidence.View) (value float64, ok bool, err error) {
	if a.spender == nil {
		return a.Metric.Measure(ctx, view)
	}
	err = a.spender.Ask(ctx, evidence.Usage{}, func(ctx context.Context) (err error) {
		value, ok, err = a.Metric.Measure(ctx, view)
		return err
	})
	return value, ok, err
}

// WhyUnseen says which steps the metric would count that may have gone unseen,
// or returns "".
func (a *Adapter) WhyUnseen(view evidence.View) string {
	if a.AsksAbout.Any() && len(view.StepGaps()) > 0 {
		return "the capture is incomplete"
	}
	if a.sight != nil {
		view = a.sight(view)
	}
	return view.Facts.WhyUnseen(a.AsksAbout)
}

// Ready reports what would make every call fail, such as a missing interpreter.
func (a *Adapter) Ready() error {
	if a.ready == nil {
		return nil
	}
	return a.ready()
}

// Close ends the processes that the metric started.
func (a *Adapter) Close() error {
	if a.close == nil {
		return nil
	}
	return a.close()
}

// identify is the recipe of every metric's ID. It leaves out which way is better.
func identify(kind string, settings any) evidence.ID {
	return evidence.Hash("metric", struct {
		Kind     string `json:"kind"`
		Settings any    `json:"settings"`
	}{kind, settings})
}

// numberOf reads what an expression or a function gave. Nothing is no value.
func numberOf(result any) (float64, bool, error) {
	switch result := result.(type) {
	case nil:
		return 0, false, nil
	case float64:
		return result, true, nil
	case int:
		return float64(result), true, nil
	case int64:
		return float64(result), true, nil
	case bool:
		if result {
			return 1, true, nil
		}
		return 0, true, nil
	}
	return 0, false, fmt.Errorf("the metric gave %.80q, which is not a number", fmt.Sprint(result))
}
