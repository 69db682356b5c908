package contract

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/gate"
	"github.com/assay-eval/assay/internal/baseline"
	"github.com/assay-eval/assay/internal/model"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/runner"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/notice"
)

// rules names how results become observations. A change to that needs new words here.
const rules = "95% intervals; rounding and UNKNOWN against the candidate; US dollars"

// Policy is how a contract is measured. It leaves out thresholds and the candidate.
type Policy struct {
	Dataset evidence.ID    `json:"dataset"`
	Split   evidence.Split `json:"split,omitempty"`
	// Instrument covers the criteria, judges and metrics.
	Instrument evidence.ID `json:"instrument"`
	Estimator  string      `json:"estimator"`
	Rules      string      `json:"rules"`
	// Prices has each model's prices, if a requirement is about cost.
	Prices map[string]string `json:"prices,omitempty"`
}

func policyOf(m evidence.Manifest, prices map[string]string) Policy {
	return Policy{m.DatasetDigest, m.Split, m.Instrument(), m.Estimator, rules, prices}
}

// Digest is the policy's identity.
func (p Policy) Digest() evidence.ID { return evidence.Hash("policy", p) }

// differences names, as a sentence would, the parts in which two policies differ.
func (p Policy) differences(other Policy) string {
	var parts []string
	note := func(differs bool, part string) {
		if differs {
			parts = append(parts, part)
		}
	}
	note(p.Dataset != other.Dataset, "the dataset")
	note(p.Split != other.Split, "the split")
	note(p.Instrument != other.Instrument, "a criterion, judge or metric")
	note(p.Estimator != other.Estimator, "the estimator")
	note(p.Rules != other.Rules, "assay's rules for rounding and UNKNOWN")
	note(!maps.Equal(p.Prices, other.Prices), "a model's price")
	return strings.Join(parts, " and ")
}

// prices returns the present prices of the models that a lock pinned, or with no
// lock those of all. So a frozen contract admits a candidate with a new model.
func (f *File) prices(p *project.Project, lock *Lock) map[string]string {
	if !slices.ContainsFunc(f.contract.Requirements, func(r gate.Requirement) bool { return metricOf(r).Column == results.Cost }) {
		return nil
	}
	prices := map[string]string{}
	pinned := lock != nil && lock.Policy != nil
	if pinned {
		maps.Copy(prices, lock.Policy.Prices)
	}
	for name, m := range p.Models {
		switch {
		case pinned && prices[name] == "":
		case m.Price != nil:
			prices[name] = string(evidence.Canonical(m.Price))
		case m.Provider == model.ProviderFake:
			prices[name] = "free"
		default:
			prices[name] = "built in, as of " + model.PriceDate()
		}
	}
	return prices
}

// Bound is a contract with every digest in place.
type Bound struct {
	Contract gate.Contract `json:"contract"`
	// Policy is nil if the file gives only its digest.
	Policy *Policy `json:"policy,omitzero"`
	// Baselines has the name of each requirement's baseline.
	Baselines map[string]string `json:"baselines,omitempty"`
	// Graders has a digest of each criterion and metric.
	Graders map[string]evidence.ID `json:"graders,omitempty"`
	// GraderFiles has the files that they load, which the policy does not cover.
	GraderFiles map[string]evidence.ID `json:"grader_files,omitempty"`
	// Cases is set only in a lock, and not in those of earlier releases.
	Cases caseList `json:"cases,omitempty"`

	// measured is the manifest that the policy was taken from.
	measured evidence.Manifest
	// withoutExpectations is the policy's instrument, less the items' own expectations.
	withoutExpectations evidence.ID

	// tables has each requirement's baseline, and sources what it was made from.
	tables  map[string]*gate.Table
	sources map[string]*baseline.Baseline
}

// Place is where a contract is applied. Both are nil outside a project.
type Place struct {
	Project *project.Project
	Store   *results.Store
}

// store is nil outside a project.
func (at Place) store() *store.Store {
	if at.Store == nil {
		return nil
	}
	return at.Store.Store
}

// Bind binds a contract to the project as it is now. It calls nothing.
func (f *File) Bind(ctx context.Context, at Place) (*Bound, error) {
	lock, err := f.Lock()
	if err != nil {
		return nil, err
	}
	return f.bindNow(ctx, at, lock)
}

func (f *File) bindNow(ctx context.Context, at Place, pinned *Lock) (*Bound, error) {
	if f.Evaluation == "" {
		for _, r := range f.contract.Requirements {
			if r.NoWorseThan != nil && r.NoWorseThan.Baseline == unbound {
				return nil, f.locate(invalid(r, "no_worse_than", errors.New("without an evaluation, give the baseline's digest as sha256:<hex>")))
			}
		}
		return &Bound{Contract: f.contract}, nil
	}
	present, err := runner.Describe(ctx, at.Project, at.Store.Store, "", f.Evaluation)
	if err != nil {
		return nil, err
	}
	return f.bind(at.Project, present, f.prices(at.Project, pinned))
}

func (f *File) bind(p *project.Project, present runner.Present, prices map[string]string) (*Bound, error) {
	evaluation, policy := present.Manifest.Evaluation, policyOf(present.Manifest, prices)
	b := &Bound{
		Contract: f.contract, Policy: &policy, GraderFiles: present.GraderFiles, measured: present.Manifest,
		Baselines: map[string]string{}, tables: map[string]*gate.Table{}, sources: map[string]*baseline.Baseline{},
	}
	b.describeGraders(present.Manifest)
	if f.Evaluation != "" {
		b.Contract.Policy = policy.Digest()
	} else if b.Contract.Policy != policy.Digest() {
		return nil, notice.Errorf(notice.Mismatch, "the contract's policy is %s, but evaluation %s has %s: write evaluation: %[2]s in its place%[4]s",
			b.Contract.Policy, evaluation, policy.Digest(), b.explainOtherPolicy())
	}
	b.Contract.Requirements = slices.Clone(b.Contract.Requirements)
	loaded := loadedBaselines{}
	defer clear(loaded) // only a bundle needs them again
	for i, r := range b.Contract.Requirements {
		if r.NoWorseThan == nil {
			continue
		}
		n := *r.NoWorseThan
		var err error
		if n.Baseline, err = b.bindBaseline(p, evaluation, f.baselines[r.ID], r, loaded); err != nil {
			return nil, f.locate(invalid(r, "no_worse_than", err))
		}
		b.Contract.Requirements[i].NoWorseThan = &n
	}
	return b, nil
}

// bindBaseline returns the digest of what one requirement reads of its baseline.
// Each has a table of its own, so that editing another does not change it.
func (b *Bound) bindBaseline(p *project.Project, evaluation, name string, r gate.Requirement, loaded loadedBaselines) (evidence.ID, error) {
	wanted := r.NoWorseThan.Baseline
	offered, err := baseline.List(p.Dir)
	if wanted == unbound {
		offered = make([]*baseline.Baseline, 1)
		offered[0], err = baseline.Find(p.Dir, name, evaluation, "")
	}
	if err != nil {
		return wanted, err
	}
	var reordering string
	for _, source := range offered {
		if changed := policyOf(source.Manifest, b.Policy.Prices).differences(*b.Policy); changed != "" {
			reordering = cmp.Or(runner.ExplainReordering(b.measured.ReorderedSince(source.Manifest)), reordering)
			if wanted != unbound {
				continue
			}
			return wanted, fmt.Errorf("baseline %s was measured under another policy, as %s has changed: evaluate %s again, and promote that run%s",
				source.Name, changed, source.Manifest.Arm, reordering)
		}
		table, err := loaded.table(source, r, b.Contract.Policy)
		if err != nil {
			return wanted, err
		}
		if wanted == unbound || wanted == table.Digest() {
			b.tables[r.ID], b.sources[r.ID], b.Baselines[r.ID] = table, source, source.Name
			return table.Digest(), nil
		}
	}
	return wanted, fmt.Errorf("no file in %s has the digest %s: write baseline: baseline for the present one%s", baseline.Folder, cmp.Or(name, wanted.String()), reordering)
}

// loadedBaselines has the results of the baselines that were read, by name.
type loadedBaselines map[string]results.Snapshot

// table returns what a requirement reads of a baseline.
func (loaded loadedBaselines) table(b *baseline.Baseline, r gate.Requirement, policy evidence.ID) (*gate.Table, error) {
	open := func() (_ tabulator, _ []results.RowIDs, err error) {
		if loaded[b.Name].Table == nil {
			loaded[b.Name], err = b.Load()
		}
		return tabulator{Table: loaded[b.Name].Table, requirements: []gate.Requirement{r}, isBaseline: true}, loaded[b.Name].IDs, err
	}
	t, _, err := open()
	if err != nil {
		return nil, err
	}
	var table *gate.Table
	columns, _, err := t.columns()
	if err == nil {
		table, err = tableOf(policy, columns, open)
	}
	if err != nil {
		return nil, fmt.Errorf("baseline %s: %w", b.Name, err)
	}
	return table, nil
}
