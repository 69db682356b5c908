package gate

import (
	"errors"
	"fmt"
	"slices"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
)

// ErrWrongPolicy means that results were got under another policy than the contract's.
var ErrWrongPolicy = errors.New("the results were not evaluated under the contract's policy")

// RequirementError means that a requirement's observation could not be computed.
type RequirementError struct {
	Requirement Requirement
	Err         error
}

func (e *RequirementError) Error() string {
	return fmt.Sprintf("requirement %q: %v", e.Requirement.ID, e.Err)
}

func (e *RequirementError) Unwrap() error { return e.Err }

// Bundle is a report with the rows that it was computed from.
type Bundle struct {
	Report *Report
	// Table has the candidate's results, in only the columns that the contract reads.
	Table *Table
	// Baselines has each table that a requirement names, in order of first use.
	Baselines []*Table
}

// Build computes every observation from the candidate's rows and evaluates the
// contract on them. Baselines holds the tables that NoWorseThan names. With a nil
// estimator there are no intervals, and a requirement that needs one gives
// [ErrNoEstimator].
//
// Build trusts that the table is the whole run: the caller refuses an incomplete one.
func Build(contract Contract, candidate *Table, baselines []*Table, estimator Estimator) (*Bundle, error) {
	contract, err := contract.Canonical()
	if err != nil {
		return nil, err
	}
	read, err := columnsRead(contract, candidate)
	if err == nil && len(read) < len(candidate.columns) {
		// Dropping unread columns keeps, say, latency out of a report that has no use for it.
		candidate, err = newTable(candidate.policy, candidate.columns, candidate.rows, func(name string) bool { return read[name] })
	}
	if err != nil {
		return nil, err
	}
	return build(estimate.CurrentRules, contract, candidate, baselines, func(int) Estimator { return estimator })
}

// build is Build for a canonical contract, with an estimator for each requirement, by position.
func build(rules estimate.Rules, contract Contract, candidate *Table, baselines []*Table, estimator func(int) Estimator) (*Bundle, error) {
	if candidate.policy != contract.Policy {
		return nil, fmt.Errorf("%w: %s, not %s", ErrWrongPolicy, candidate.policy, contract.Policy)
	}
	bundle := &Bundle{Table: candidate}
	err := bundle.addBaselines(contract, baselines)
	if err != nil {
		return nil, err
	}
	observations := make([]Observation, len(contract.Requirements))
	for i, r := range contract.Requirements {
		if observations[i], err = bundle.observe(rules, r, estimator(i)); err != nil {
			return nil, &RequirementError{r, err}
		}
		observations[i].Receipt = receipt(r, candidate.digest)
	}
	if bundle.Report, err = Evaluate(contract, observations); err != nil {
		return nil, err
	}
	if rules != estimate.FirstRules {
		bundle.Report.Rules = rules
	}
	return bundle, nil
}

func columnsRead(contract Contract, t *Table) (map[string]bool, error) {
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

// addBaselines keeps the offered tables that the contract names.
func (b *Bundle) addBaselines(contract Contract, offered []*Table) error {
	for _, r := range contract.Requirements {
		if r.NoWorseThan == nil {
			continue
		}
		switch t := withDigest(offered, r.NoWorseThan.Baseline); {
		case t == nil || slices.Contains(b.Baselines, t):
		case t.policy != contract.Policy:
			return fmt.Errorf("baseline: %w: %s, not %s", ErrWrongPolicy, t.policy, contract.Policy)
		default:
			b.Baselines = append(b.Baselines, t)
		}
	}
	return nil
}

// withDigest returns the first table that has a digest, or nil.
func withDigest(tables []*Table, digest evidence.ID) *Table {
	if i := slices.IndexFunc(tables, func(t *Table) bool { return t.digest == digest }); i >= 0 {
		return tables[i]
	}
	return nil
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

// Try returns the result that another requirement would have on the bundle's tables.
func (b *Bundle) Try(r Requirement, estimator Estimator) (Result, error) {
	contract := b.Report.Contract
	contract.Requirements = []Requirement{r}
	contract, err := contract.Canonical()
	if err != nil {
		return Result{}, err
	}
	tried, err := build(b.Report.rules(), contract, b.Table, b.Baselines, func(int) Estimator { return estimator })
	if err != nil {
		return Result{}, err
	}
	return tried.Report.Results[0], nil
}
