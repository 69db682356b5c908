package contract

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/gate"
	"github.com/assay-eval/assay/internal/report"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/sampling"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/stats"
	"github.com/assay-eval/assay/summary"
)

func newDecision(measured *gate.Report, b *Bound) *summary.Decision {
	d := &summary.Decision{
		Decision: measured.Decision, SevereFailures: measured.SevereFailures, Passed: measured.Passed, Failed: measured.Failed,
		ContractID: measured.Contract.ID, ContractDigest: measured.ContractDigest, ReportDigest: measured.Digest(), Report: measured,
		Redone: measured.Redone, Notices: report.RedoneNotices("The run", measured.Redone),
	}
	for i, r := range measured.Contract.Requirements {
		result := summary.Requirement{
			Result: measured.Results[i], Statement: r.Statement, Severe: r.Criticality == gate.Severe, Metric: r.Metric,
			Threshold: b.threshold(r.ID), Comparator: r.Comparator, MinCases: r.MinCases, Observation: measured.Observations[i],
		}
		blame(&result, r)
		d.Results = append(d.Results, result)
	}
	return d
}

// GateObservations applies the contract to observations that another tool made.
func (f *File) GateObservations(ctx context.Context, at Place, path string) (*summary.Decision, error) {
	lock, err := f.Lock()
	if err != nil {
		return nil, err
	}
	bound, err := f.bindNow(ctx, at, lock)
	if err == nil {
		err = f.refuseDrift(ctx, at.store(), lock, bound)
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
		return nil, notice.Errorf(notice.InvalidFile, "%s: %w", path, err)
	}
	d := newDecision(report, bound)
	d.Frozen = lock != nil
	if err := refuseUnmeasured(d); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return d, keep(ctx, d, nil, at.store())
}

// GateRun applies the contract to a run. It refuses all but a complete run of
// the whole population by the arm as it is now.
func (f *File) GateRun(ctx context.Context, at Place, run store.Run) (*summary.Decision, error) {
	var (
		group  errgroup.Group
		loaded *results.Table
	)
	purpose := "gate " + f.ID()
	group.Go(func() (err error) {
		loaded, err = at.Store.Load(ctx, run, results.Filter{}, purpose)
		return err
	})
	c, err := f.admit(ctx, at, run)
	if err := errors.Join(err, group.Wait()); err != nil {
		return nil, err
	}
	if err := report.CheckWhole(loaded); err != nil {
		return nil, errors.Join(err, blameErrors(ctx, at.Store.Store, run))
	}

	bundle, err := c.measure(ctx, f, loaded, purpose)
	if err != nil {
		return nil, err
	}
	if err := c.noteUnusedLabels(ctx); err != nil {
		return nil, err
	}
	d := newDecision(bundle.Report, c.bound)
	d.Bundle, d.Frozen, d.Arm, d.Run, d.Notices = bundle, c.frozen, run.Manifest.Arm, run.Name, append(d.Notices, c.notices...)
	// The hashed report leaves this out, so that it is the same from a warm store and a cold one.
	d.ReusedCalls, d.Notices = run.Manifest.ReusedCalls, append(d.Notices, report.ReusedNotices("The run", run.Manifest.ReusedCalls)...)
	offending, err := c.explain(ctx, d)
	if err != nil {
		return nil, err
	}
	if !alwaysFailed(c.Table) {
		if err := refuseUnmeasured(d); err != nil {
			return nil, err
		}
	}
	if d.Data, err = describeData(ctx, at, run.Manifest.Dataset); err != nil {
		return nil, err
	}
	return d, keep(ctx, d, offending, at.store())
}

// candidate is a run on its way through a gate.
type candidate struct {
	Place
	tabulator
	bound   *Bound
	frozen  bool
	notices []notice.Notice
	// purpose is what reads of the test split are logged under.
	purpose string
	// needs has what each criterion's judge reads.
	needs map[string]evidence.Fields
	// stored has the baselines' runs while evidence is gathered.
	stored map[string]*results.Table
}

// measure applies the contract to a complete run, and keeps nothing.
func (c *candidate) measure(ctx context.Context, f *File, loaded *results.Table, purpose string) (*gate.Bundle, error) {
	c.purpose, c.tabulator = purpose, tabulator{Table: loaded, requirements: c.bound.Contract.Requirements}
	if err := c.reviewBaselines(); err != nil {
		return nil, err
	}
	if err := c.gather(ctx); err != nil {
		return nil, err
	}
	columns, _, err := c.columns()
	if err != nil {
		return nil, f.locate(err)
	}
	table, err := tableOf(c.bound.Contract.Policy, columns, func() (tabulator, []results.RowIDs, error) {
		ids, err := c.LoadIDs(ctx, c.Store.Store)
		return c.tabulator, ids, err
	})
	if err != nil {
		return nil, f.locate(err)
	}
	bundle, err := gate.Build(c.bound.Contract, table, slices.Collect(maps.Values(c.bound.tables)), gate.StandardEstimator)
	if err != nil {
		return nil, c.explainLack(err)
	}
	c.noteBorrowing(bundle.Report)
	bundle.Report.Redone = loaded.Run.Manifest.Redone
	return bundle, nil
}

// gather reads what the requirements need besides the run's own table.
func (c *candidate) gather(ctx context.Context) error {
	c.borrowed, c.against, c.stored = map[string]*sampling.RunCalibration{}, map[string][]gate.Against{}, map[string]*results.Table{}
	defer clear(c.stored)
	others := sampling.NewCalibrations(c.Store)
	for _, r := range c.requirements {
		name := metricOf(r).Column
		column := criterion(c.Table, name)
		if column == nil || column.Exact || metricOf(r).Aggregate != gate.PassRate {
			continue
		}
		if needsCorrection(r) && len(column.Parts) > 0 {
			return notice.Errorf(notice.Refused, "requirement %q: labels correct each criterion, but not %s: write a requirement for each, or declare correction: none", r.ID, name)
		}
		if r.Correction == gate.Borrowed {
			if err := c.borrow(ctx, others, r, column); err != nil {
				return err
			}
		}
		if r.NoWorseThan != nil {
			against, err := c.gatherAgainst(ctx, r, column)
			if err != nil {
				return err
			}
			c.against[name] = append(c.against[name], against)
		}
	}
	return nil
}

// borrow finds a calibration, unless the run has labels enough of its own.
func (c *candidate) borrow(ctx context.Context, others *sampling.Calibrations, r gate.Requirement, column *results.CriterionColumn) error {
	name, own := metricOf(r).Column, sampling.CalibrationOf(c.Table, column)
	if c.borrowed[name] != nil || own.Enough() && r.NoWorseThan == nil && r.Population+r.Slice+r.WorstSlice == "" {
		return nil
	}
	// A slice or a difference may borrow from the whole of this very run.
	calibration, err := others.ToBorrow(ctx, c.Table, column)
	if err != nil {
		return err
	}
	if column.HasJudge() {
		c.borrowed[name] = calibration
	}
	return nil
}

// noteBorrowing says whose labels each criterion that borrowed took.
func (c *candidate) noteBorrowing(measured *gate.Report) {
	noted := map[string]bool{}
	for i, r := range measured.Contract.Requirements {
		name := metricOf(r).Column
		if measured.Observations[i].Correction != gate.Borrowed || noted[name] {
			continue
		}
		noted[name] = true
		from := c.borrowed[name]
		c.notices = append(c.notices, notice.New(notice.BorrowedCalibration, name, "%s borrows its calibration from %s (%s). It holds only if the judge errs alike here.",
			name, from.Run.Manifest.Arm, estimate.LabelsUsed{Count: from.Labels, Source: from.Source}))
	}
}

// explainLack words an error of [gate.Build] for a requirement that would have borrowed if it could.
func (c *candidate) explainLack(err error) error {
	failure, ok := errors.AsType[*gate.RequirementError](err)
	if !ok || !errors.Is(err, gate.ErrNeedsLabels) || failure.Requirement.Correction != gate.Borrowed {
		return err
	}
	return notice.Errorf(notice.NeedsLabels, "requirement %q: there is no calibration of this judge and question to borrow", failure.Requirement.ID).
		Advise("label %d outputs of any run for %s, and commit what %s writes", stats.MinLabels, metricOf(failure.Requirement).Column, notice.LabelsSave)
}

func describeData(ctx context.Context, at Place, name string) (*summary.Dataset, error) {
	spec, _ := at.Project.Datasets.Get(name)
	data := &summary.Dataset{Name: name, Provenance: spec.Provenance, Rights: spec.Rights, Purpose: spec.Purpose, Retention: spec.Retention}
	var err error
	data.TestReads, err = at.Store.CountTestReads(ctx, name)
	return data, err
}
