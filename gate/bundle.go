package gate

import (
	"errors"
	"fmt"
	"slices"

	"github.com/assay-eval/assay/evidence"
)

// ErrWrongPolicy means that results were got under another policy than the contract's.
var ErrWrongPolicy = errors.New("the results were not evaluated under the contract's policy")

// Bundle is a report with the rows that it was computed from.
type Bundle struct {
	Format string  `json:"format"`
	Report *Report `json:"report"`
	// Table has the candidate's results, in only the columns that the contract reads.
	Table Table `json:"table"`
	// Baselines has each table that a requirement names, in order of first use.
	Baselines []Table `json:"baselines,omitempty"`
}

// Build computes every observation from the candidate's rows and evaluates the
// contract on them. Baselines holds the tables that NoWorseThan names. With a nil
// estimator there are no intervals, and a requirement that needs one gives
// [ErrNoEstimator]. A tombstone gives a [*DeletedError].
//
// Build trusts that the table is the whole run: the caller refuses an incomplete one.
func Build(contract Contract, candidate Table, baselines []Table, estimator Estimator) (*Bundle, error) {
	return build(contract, candidate, baselines, func(int) Estimator { return estimator })
}

// build is Build with an estimator for each requirement, by position.
func build(contract Contract, candidate Table, baselines []Table, estimator func(int) Estimator) (*Bundle, error) {
	contract, err := contract.Canonical()
	if err != nil {
		return nil, err
	}
	if candidate.Policy != contract.Policy {
		return nil, fmt.Errorf("%w: %s, not %s", ErrWrongPolicy, candidate.Policy, contract.Policy)
	}
	bundle := &Bundle{Format: BundleFormat}
	read, err := columnsRead(contract, candidate)
	if err != nil {
		return nil, err
	}
	// Dropping unread columns keeps, say, latency out of a report that has no use for it.
	if bundle.Table, err = candidate.canonical(func(name string) bool { return read[name] }); err != nil {
		return nil, err
	}
	byDigest, err := bundle.addBaselines(contract, baselines)
	if err != nil {
		return nil, err
	}
	rows := bundle.Table.hash()
	observations := make([]Observation, len(contract.Requirements))
	for i, r := range contract.Requirements {
		if observations[i], err = observe(r, bundle.Table, byDigest, estimator(i)); err != nil {
			return nil, fmt.Errorf("requirement %q: %w", r.ID, err)
		}
		observations[i].Receipt = receipt(r, rows)
	}
	if bundle.Report, err = Evaluate(contract, observations); err != nil {
		return nil, err
	}
	return bundle, nil
}

func columnsRead(contract Contract, t Table) (map[string]bool, error) {
	read := map[string]bool{}
	for _, r := range contract.Requirements {
		m, err := ParseMetric(r.Metric)
		if err == nil {
			_, err = t.column(m.Column)
		}
		if err != nil {
			return nil, &InvalidError{r.ID, "metric", err.Error()}
		}
		read[m.Column] = true
	}
	return read, nil
}

// addBaselines keeps the offered tables that the contract names, and returns them by digest.
func (b *Bundle) addBaselines(contract Contract, offered []Table) (map[evidence.ID]Table, error) {
	byDigest := map[evidence.ID]Table{}
	for _, t := range offered {
		t, err := t.canonical(keepAll)
		if err != nil {
			return nil, fmt.Errorf("baseline: %w", err)
		}
		byDigest[t.hash()] = t
	}
	named := map[evidence.ID]Table{}
	for _, r := range contract.Requirements {
		if r.NoWorseThan == nil {
			continue
		}
		id := r.NoWorseThan.Baseline
		t, found := byDigest[id]
		if _, added := named[id]; added || !found {
			continue
		}
		if t.Policy != contract.Policy {
			return nil, fmt.Errorf("baseline: %w: %s, not %s", ErrWrongPolicy, t.Policy, contract.Policy)
		}
		named[id] = t
		b.Baselines = append(b.Baselines, t)
	}
	return named, nil
}

// receipt addresses the part of a table that a requirement reads.
func receipt(r Requirement, table evidence.ID) evidence.ID {
	return evidence.Hash("gate.receipt", struct {
		Table      evidence.ID `json:"table"`
		Metric     string      `json:"metric"`
		Population string      `json:"population"`
		Slice      string      `json:"slice"`
		WorstSlice string      `json:"worst_slice"`
	}{table, r.Metric, r.Population, r.Slice, r.WorstSlice})
}

// Encode returns the bundle as compact JSON. Equal bundles give equal bytes.
func (b *Bundle) Encode() ([]byte, error) { return encode(b) }

// Forget turns the rows of the given cases into tombstones, in every table. The
// report still verifies by itself; the bundle then gives a [*DeletedError].
func (b *Bundle) Forget(cases ...evidence.ID) {
	b.Table.Forget(cases...)
	for i := range b.Baselines {
		b.Baselines[i].Forget(cases...)
	}
}

// Offenders returns, in order of case, the candidate's executions that weigh
// against a requirement, within its worst slice if it has one: UNKNOWNs, failures
// by verdict or label, and measurements that would miss the threshold by
// themselves. The bundle must come from [Build] or have been verified.
func (b *Bundle) Offenders(requirementID string) ([]Unit, error) {
	i := slices.IndexFunc(b.Report.Contract.Requirements, func(r Requirement) bool { return r.ID == requirementID })
	if i < 0 {
		return nil, fmt.Errorf("the contract has no requirement %q", requirementID)
	}
	if err := b.Table.validate(); err != nil {
		return nil, err
	}
	r := b.Report.Contract.Requirements[i]
	metric, err := ParseMetric(r.Metric)
	if err != nil {
		return nil, err
	}
	column, groups, err := observer{Requirement: r, metric: metric}.read(b.Table)
	if err != nil {
		return nil, err
	}
	accepted, scale := r.accepted(), column.scale()
	return slices.DeleteFunc(groups[b.Report.Observations[i].Slice], func(u Unit) bool {
		if u.State != Measured {
			return u.State == Pass && u.Label != Fail
		}
		alone := span{u.Amount / scale, u.Amount/scale + min(u.Amount%scale, 1)}
		return r.NoWorseThan != nil || accepted.contains(alone)
	}), nil
}
