package gate

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/stats"
)

// Against is what one requirement's difference rests on, besides the two tables. It is
// kept with the candidate, since a baseline's table is fixed when it is promoted.
// Traces are named by [TraceKey].
type Against struct {
	Requirement string `json:"requirement"`
	// TraceDecides is true if the judge reads only the case and the trace.
	TraceDecides bool `json:"trace_decides,omitzero"`
	// ReadAlike has, for traces of the candidate, another of the baseline's that is the
	// same in all that the judge reads.
	ReadAlike map[string]string `json:"read_alike,omitempty"`
	// Overruled lists the traces of either run whose verdict any label contradicts.
	Overruled []string `json:"overruled,omitempty"`
	// BaselineSample, if set, takes the place of the labels in the baseline's table.
	BaselineSample *LaterSample `json:"baseline_sample,omitzero"`
	// Source is the less trusted of the two samples' sources, and OtherLabellers is true
	// if they were not [estimate.LabelledAlike].
	Source         evidence.Source `json:"source,omitzero"`
	OtherLabellers bool            `json:"other_labellers,omitzero"`
	// BaselineSource and CandidateSource are those of each run's own sample. They are
	// kept only beside Pairs, whose source may be less trusted.
	BaselineSource  evidence.Source `json:"baseline_source,omitzero"`
	CandidateSource evidence.Source `json:"candidate_source,omitzero"`
	// Pairs has the labelled pairs of each slice that has enough.
	Pairs map[string]DrawnPairs `json:"pairs,omitempty"`
}

// LaterSample is a baseline's sample as it is now.
type LaterSample struct {
	Uniform bool `json:"uniform,omitzero"`
	// Cells has, for each trace, its rows that have a label or a stratum.
	Cells map[string]Cells `json:"cells"`
}

// DrawnPairs is what a bundle holds of an [estimate.PairLabels].
type DrawnPairs struct {
	Strata          []stats.PairStratum `json:"strata"`
	Labelled        int                 `json:"labelled"`
	Source          evidence.Source     `json:"source,omitzero"`
	LabellersDiffer bool                `json:"labellers_differ,omitzero"`
}

// TraceKey names a trace by its [evidence.ID.Key].
func TraceKey(key int64) string { return strconv.FormatInt(key, 16) }

// against returns what the settings hold for a requirement, which may be nothing.
func (s JudgeSettings) against(requirement string) Against {
	if i := slices.IndexFunc(s.Against, func(a Against) bool { return a.Requirement == requirement }); i >= 0 {
		return s.Against[i]
	}
	return Against{}
}

// relabel returns a copy of a baseline's units with the sample's labels in place of their own.
func (s *LaterSample) relabel(units []Unit) []Unit {
	units = slices.Clone(units)
	taken := map[string]int{}
	for i := range units {
		key := TraceKey(units[i].Trace)
		var later Cell
		if cells := s.Cells[key]; taken[key] < len(cells) && cells[taken[key]].State == units[i].State {
			later = cells[taken[key]]
			taken[key]++
		}
		units[i].Label, units[i].Stratum = later.Label, later.Stratum
	}
	return units
}

// withBaselineTraces returns the candidate's units, each with the baseline's trace in
// place of its own if the judge read the two alike.
func (a Against) withBaselineTraces(units []Unit) ([]Unit, error) {
	if len(a.ReadAlike) == 0 {
		return units, nil
	}
	units = slices.Clone(units)
	for i := range units {
		other, alike := a.ReadAlike[TraceKey(units[i].Trace)]
		if !alike {
			continue
		}
		var err error
		if units[i].Trace, err = strconv.ParseInt(other, 16, 64); err != nil {
			return nil, err
		}
	}
	return units, nil
}

// runs returns the baseline and the candidate of a sample, with all that is known of their labels.
func (a Against) runs(s Sample) (baseline, candidate *unitRun, err error) {
	before := s.BaselineUnits
	if a.BaselineSample != nil {
		before = a.BaselineSample.relabel(before)
	}
	after, err := a.withBaselineTraces(s.Units)
	if err != nil {
		return nil, nil, err
	}
	if baseline, err = newUnitRun(s.rules(), s.Baseline, before, s.Correction); err != nil {
		return nil, nil, err
	}
	if candidate, err = newUnitRun(s.rules(), s.Column, after, s.Correction); err != nil {
		return nil, nil, err
	}
	if s.Column.Kind != "" {
		return baseline, candidate, nil
	}
	for _, r := range []*unitRun{baseline, candidate} {
		r.traceDecides = a.TraceDecides
		if s.Correction.corrects() {
			r.verdicts.Labels = a.knownLabels(r.units)
		}
	}
	if s.Correction == OwnLabels {
		a.describeSamples(baseline.verdicts.Sample, candidate.verdicts.Sample)
	}
	return baseline, candidate, nil
}

// knownLabels returns the units' drawn labels, and any others that contradict a verdict.
func (a Against) knownLabels(units []Unit) []evidence.Outcome {
	overruled := make(map[string]bool, len(a.Overruled))
	for _, key := range a.Overruled {
		overruled[key] = true
	}
	labels := make([]evidence.Outcome, len(units))
	for row, u := range units {
		labels[row] = outcomes[u.Label]
		if len(overruled) > 0 && overruled[TraceKey(u.Trace)] {
			labels[row] = evidence.PassIf(u.State == Fail)
		}
	}
	return labels
}

func (a Against) describeSamples(baseline, candidate *estimate.Sample) {
	baseline.Source, candidate.Source = cmp.Or(a.BaselineSource, a.Source), cmp.Or(a.CandidateSource, a.Source)
	if a.BaselineSample != nil {
		baseline.Uniform = a.BaselineSample.Uniform
	}
	if a.OtherLabellers {
		// A bundle names no labeller, so any two names will do.
		baseline.Labeller, candidate.Labeller = "some", "others"
	}
}

// drawnPairs returns the pairs that were drawn and labelled for a sample, or nil.
func (a Against) drawnPairs(s Sample, settings JudgeSettings) *estimate.PairLabels {
	drawn := a.Pairs[s.Slice]
	if settings.Drawn != nil {
		drawn = DrawnPairs{Strata: settings.Drawn}
	}
	if drawn.Strata == nil || s.Correction != OwnLabels {
		return nil
	}
	return &estimate.PairLabels{
		Sample: stats.PairedSample{Strata: drawn.Strata, Differences: judgedGains(s)},
		Labels: estimate.LabelsUsed{Count: drawn.Labelled, Source: drawn.Source}, LabellersDiffer: drawn.LabellersDiffer,
	}
}
