package contract

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/gate"
	"github.com/assay-eval/assay/internal/baseline"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// Validate checks a project's contracts and baselines, and joins the faults.
func Validate(_ context.Context, p *project.Project) error {
	paths, err := Paths(p)
	for _, path := range paths {
		f, fault := Load(path, p)
		if fault == nil {
			_, fault = f.Lock()
			fault = errors.Join(fault, f.checkMetrics(p, f.Evaluation))
		}
		err = errors.Join(err, fault)
	}
	return errors.Join(err, baseline.Check(p.Dir))
}

// checkMetrics refuses a metric that no run of the evaluation could give.
func (f *File) checkMetrics(p *project.Project, evaluation string) (err error) {
	e, ok := p.Evaluations.Get(evaluation)
	if !ok {
		return nil
	}
	// The kind of a criterion is empty, and that of a user's metric is the threshold's.
	const asThreshold gate.Kind = "any"
	kinds := map[string]gate.Kind{}
	var names []string
	add := func(kind gate.Kind, more ...string) {
		for _, name := range more {
			kinds[name], names = kind, append(names, name)
		}
	}
	add("", completed, captured)
	add(gate.KindCount, results.ReplayMismatches, results.Tokens, results.Turns, results.ToolCalls)
	add(gate.KindMilliseconds, results.Latency)
	add(gate.KindMicrounits, results.Cost)
	add(gate.KindBytes, results.OutputBytes)
	add(asThreshold, p.Metrics.Names()...)
	add("", append(e.Criteria.Names(), evidence.Expectations, evidence.All)...)

	for _, r := range f.contract.Requirements {
		m, fault := gate.ParseMetric(r.Metric)
		kind, known := kinds[m.Column]
		switch verdicts := readsVerdicts(m); {
		case fault != nil:
		case !known:
			fault = fmt.Errorf("evaluation %s has no criterion or metric %q%s", evaluation, m.Column, yamlfile.Choices(m.Column, names))
		case verdicts && kind != "":
			fault = fmt.Errorf("%s is a measurement: use .mean, .sum, .min, .max or a quantile such as .p95", m.Column)
		case !verdicts && kind == "":
			fault = fmt.Errorf("%s is a criterion: use .pass_rate, .fail_count or .all_pass", m.Column)
		case !verdicts && (r.Kind() == gate.KindBoolean || kind != asThreshold && kind != r.Kind()):
			fault = fmt.Errorf("%s cannot be compared with a threshold in %s: write one such as %s", m.Column, strings.ReplaceAll(string(r.Kind()), "_", " "), examples[kind])
		}
		if fault != nil {
			err = errors.Join(err, invalid(r, "metric", fault))
		}
		if name := f.baselines[r.ID]; r.NoWorseThan != nil && r.NoWorseThan.Baseline == unbound && !baseline.IsName(name) {
			err = errors.Join(err, invalid(r, "no_worse_than", fmt.Errorf("%q names no baseline: write baseline, baseline:NAME or sha256:<hex>", name)))
		}
	}
	return f.locate(err)
}

var examples = map[gate.Kind]string{
	gate.KindCount: "2", gate.KindMilliseconds: "2000ms", gate.KindMicrounits: "$0.08", gate.KindBytes: "64KiB", "any": "2 or 95%",
}

func readsVerdicts(m gate.Metric) bool {
	return m.Aggregate == gate.PassRate || m.Aggregate == gate.FailCount || m.Aggregate == gate.AllPass
}

// metricOf takes a requirement's metric apart. It is zero for a free-form name.
func metricOf(r gate.Requirement) gate.Metric {
	m, _ := gate.ParseMetric(r.Metric)
	return m
}
