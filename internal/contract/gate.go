package contract

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/gate"
	"github.com/assay-eval/assay/internal/report"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/sampling"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/stats"
)

// Decision is a gate's answer, with what explains it. Only its Report is hashed.
type Decision struct {
	Decision       gate.Decision `json:"decision"`
	SevereFailures []string      `json:"severe_failures"`
	// Results are in order of ID.
	Results []Result `json:"results"`
	Passed  int      `json:"passed"`
	Failed  int      `json:"failed"`

	ContractID     string      `json:"contract_id"`
	ContractDigest evidence.ID `json:"contract_digest"`
	ReportDigest   evidence.ID `json:"report_digest"`
	Frozen         bool        `json:"frozen"`
	// Arm, Run and Data are empty for observations from a file.
	Arm  string `json:"arm,omitempty"`
	Run  string `json:"run,omitempty"`
	Data *Data  `json:"dataset,omitzero"`
	// Tries counts this store's gates of the contract under any of its versions,
	// and Candidates the different reports among them. Both include this one.
	Tries      int      `json:"tries"`
	Candidates int      `json:"candidates"`
	Notes      []string `json:"notes"`
	// Redone counts what stands in for results that were made again on request.
	Redone evidence.Redone `json:"redone,omitzero"`

	Report *gate.Report `json:"-"`
	// Bundle is nil for observations from a file, and in a decision that was kept.
	Bundle *gate.Bundle `json:"-"`
}

// Data describes the dataset that a decision rests on.
type Data struct {
	Name       string `json:"name"`
	Provenance string `json:"provenance,omitempty"`
	Rights     string `json:"rights,omitempty"`
	Purpose    string `json:"purpose,omitempty"`
	Retention  string `json:"retention,omitempty"`
	// TestReads counts this store's reads of its test split.
	TestReads int `json:"test_reads"`
}

// Result is one requirement with what was observed.
type Result struct {
	gate.Result
	Statement string `json:"statement"`
	Severe    bool   `json:"severe"`
	Metric    string `json:"metric"`
	// Threshold is in words, with any baseline by name.
	Threshold   string           `json:"threshold"`
	MinCases    int64            `json:"min_cases"`
	Observation gate.Observation `json:"observation"`
	// Fault is where to look for the cause of a failure, and Why says more.
	Fault Fault  `json:"fault,omitempty"`
	Why   string `json:"why,omitempty"`
	// Against counts the executions that weigh against a failed requirement, of
	// which Cases has the first few.
	Against int        `json:"against,omitzero"`
	Cases   []Offender `json:"cases,omitempty"`
}

func newDecision(measured *gate.Report, b *Bound) *Decision {
	d := &Decision{
		Decision: measured.Decision, SevereFailures: measured.SevereFailures, Passed: measured.Passed, Failed: measured.Failed,
		ContractID: measured.Contract.ID, ContractDigest: measured.ContractDigest, ReportDigest: measured.Digest(), Report: measured,
		Redone: measured.Redone, Notes: report.RedoneNotes("The run", measured.Redone),
	}
	for i, r := range measured.Contract.Requirements {
		result := Result{
			Result: measured.Results[i], Statement: r.Statement, Severe: r.Criticality == gate.Severe, Metric: r.Metric,
			Threshold: b.threshold(r.ID), MinCases: r.MinCases, Observation: measured.Observations[i],
		}
		result.blame(r)
		d.Results = append(d.Results, result)
	}
	return d
}

// GateObservations applies the contract to observations that another tool made.
func (f *File) GateObservations(ctx context.Context, at Place, path string) (*Decision, error) {
	lock, err := f.Lock()
	if err != nil {
		return nil, err
	}
	bound, err := f.bindNow(ctx, at, lock)
	if err == nil {
		err = f.refuseDrift(ctx, at.Store.Store, lock, bound)
	}
	if err != nil {
		return nil, err
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var report *gate.Report
	observations, err := gate.ParseObservations(content)
	if err == nil {
		report, err = gate.Evaluate(bound.Contract, observations)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	d := newDecision(report, bound)
	d.Frozen = lock != nil
	if err := d.refuseUnmeasured(); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return d, d.keep(ctx, at.Store.Store)
}

// GateRun applies the contract to an arm's latest run, or to a run by its ID. It
// refuses all but a complete run of the whole population by the arm as it is now.
func (f *File) GateRun(ctx context.Context, at Place, armOrRun string) (*Decision, error) {
	run, err := at.Store.ResolveOne(ctx, armOrRun, f.Evaluation)
	if err != nil {
		return nil, err
	}
	var (
		group  errgroup.Group
		loaded *results.Table
	)
	group.Go(func() (err error) {
		loaded, err = at.Store.Load(ctx, run, results.Filter{}, "gate "+f.ID())
		return err
	})
	c, err := f.admit(ctx, at, run)
	if loading := group.Wait(); err != nil || loading != nil {
		return nil, errors.Join(err, loading)
	}
	if err := report.CheckWhole(loaded); err != nil {
		return nil, errors.Join(err, blameErrors(ctx, at.Store.Store, run))
	}

	c.tabulator = tabulator{Table: loaded, requirements: c.bound.Contract.Requirements}
	if err := c.reviewBaselines(); err != nil {
		return nil, err
	}
	if err := c.gather(ctx); err != nil {
		return nil, err
	}
	ids, err := c.LoadIDs(ctx, c.Store.Store)
	if err != nil {
		return nil, err
	}
	table, err := c.table(c.bound.Contract.Policy, ids)
	if err != nil {
		return nil, f.locate(err)
	}
	bundle, err := gate.Build(c.bound.Contract, table, slices.Collect(maps.Values(c.bound.tables)), gate.StandardEstimator)
	if err != nil {
		return nil, err
	}
	bundle.Report.Redone = run.Manifest.Redone
	d := newDecision(bundle.Report, c.bound)
	d.Bundle, d.Frozen, d.Arm, d.Run, d.Notes = bundle, c.frozen, run.Manifest.Arm, run.Name, append(d.Notes, c.notes...)
	if err := c.explain(ctx, d); err != nil {
		return nil, err
	}
	if !alwaysFailed(c.Table) {
		if err := d.refuseUnmeasured(); err != nil {
			return nil, err
		}
	}
	if d.Data, err = describeData(ctx, at, run.Manifest.Dataset); err != nil {
		return nil, err
	}
	return d, d.keep(ctx, at.Store.Store)
}

// candidate is a run on its way through a gate.
type candidate struct {
	Place
	tabulator
	bound  *Bound
	frozen bool
	notes  []string
}

// gather reads what the requirements need besides the run's own table.
func (c *candidate) gather(ctx context.Context) (err error) {
	c.loans, c.drawn = map[string]*sampling.RunCalibration{}, map[string][]stats.PairStratum{}
	lenders := sampling.NewCalibrations(c.Store)
	for _, r := range c.requirements {
		name := metricOf(r).Column
		column := criterion(c.Table, name)
		switch {
		case column == nil || column.Exact || !needsCorrection(r):
		case len(column.Parts) > 0:
			err = fmt.Errorf("requirement %q: labels correct each criterion, but not %s: write a requirement for each, or declare correction: none", r.ID, name)
		case r.Correction == gate.Borrowed:
			err = c.borrow(ctx, lenders, r, column)
		case r.NoWorseThan != nil:
			err = c.findPairs(ctx, r, column)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// borrow finds a calibration, unless the run has labels enough of its own.
func (c *candidate) borrow(ctx context.Context, lenders *sampling.Calibrations, r gate.Requirement, column *results.CriterionColumn) error {
	name, own := metricOf(r).Column, sampling.CalibrationOf(c.Table, column)
	if c.loans[name] != nil || own.Enough() && r.NoWorseThan == nil && r.Population+r.Slice+r.WorstSlice == "" {
		return nil
	}
	// A slice or a difference may borrow from the whole of this very run.
	loan := &sampling.RunCalibration{Run: c.Run, Calibration: own}
	if !own.Enough() {
		var err error
		if loan, err = lenders.Find(ctx, c.Run, column.GradedCriterion); err != nil {
			return err
		}
	}
	if loan == nil || !column.HasJudge() {
		return fmt.Errorf("requirement %q: there is no calibration of this judge and question to borrow: label %d outputs of any run for %s, and commit what assay labels save writes",
			r.ID, stats.MinLabels, name)
	}
	c.loans[name] = loan
	c.notes = append(c.notes, fmt.Sprintf("%s borrows its calibration from %s (%s). It holds only if the judge errs alike here.",
		name, loan.Run.Manifest.Arm, sampling.LabelsUsed{Count: loan.Labels, Source: loan.Source}))
	return nil
}

// findPairs looks for pairs that were drawn and labelled against the baseline's
// run. They describe the whole of both runs, so they must serve nothing else.
func (c *candidate) findPairs(ctx context.Context, r gate.Requirement, column *results.CriterionColumn) error {
	name, source := metricOf(r).Column, c.bound.sources[r.ID]
	if c.some(name, func(other gate.Requirement) bool {
		return other.NoWorseThan != nil && other.Correction == "" &&
			(other.Population+other.Slice+other.WorstSlice != "" || !other.MaxUnknown.IsZero() || c.bound.sources[other.ID].Name != source.Name)
	}) {
		return nil
	}
	run, err := c.Store.Run(ctx, source.Run)
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	if err != nil {
		return err
	}
	before, err := c.Store.Load(ctx, run, results.Filter{}, "gate "+c.bound.Contract.ID)
	if err != nil || before.Criterion(column.Name()) == nil {
		return err
	}
	pairs, err := sampling.LabelledPairs(ctx, c.Store.Store, before, c.Table, column.Name())
	if pairs != nil && pairs.Needed == 0 {
		c.drawn[name] = pairs.Sample.Strata
	}
	return err
}

func describeData(ctx context.Context, at Place, name string) (*Data, error) {
	spec, _ := at.Project.Datasets.Get(name)
	data := &Data{Name: name, Provenance: spec.Provenance, Rights: spec.Rights, Purpose: spec.Purpose, Retention: spec.Retention}
	return data, at.Store.Get(ctx, `SELECT COUNT(*) FROM test_reads WHERE dataset = $1`, name).Scan(&data.TestReads)
}
