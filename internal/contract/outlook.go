package contract

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/gate"
	"github.com/assay-eval/assay/internal/baseline"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/runner"
	"github.com/assay-eval/assay/internal/sampling"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/stats"
)

// usualLabels is how many labels a candidate is expected to get if no run has any yet.
const usualLabels = 100

// Outlook says how a contract would treat a candidate that is as good as the baseline,
// but whose outputs all differ. One that changes fewer outputs passes more often.
type Outlook struct {
	// Chance is that of passing all of Requirements.
	Chance       float64             `json:"chance"`
	Requirements []RequirementChance `json:"requirements"`
	// LeftOut names the requirements that Chance does not cover, such as counts and quantiles.
	LeftOut []string `json:"left_out"`
	// Cases and Labels are the sizes that Chance is for. Labels is 0 if none are used.
	Cases  int `json:"cases"`
	Labels int `json:"labels"`
	// CasesNeeded and LabelsNeeded are the sizes, in all, that would make it 80%. Both
	// are 0 if no size would.
	CasesNeeded  int `json:"cases_needed"`
	LabelsNeeded int `json:"labels_needed"`
}

// RequirementChance is the chance that an equal candidate meets one requirement.
type RequirementChance struct {
	ID     string  `json:"id"`
	Chance float64 `json:"chance"`
}

// preview works out what a gate would make of a contract, before there is a candidate.
type preview struct {
	Place
	bound    *Bound
	manifest evidence.Manifest
	others   *sampling.Calibrations
	// latest is the evaluation's newest baseline, or nil if it has none under this policy.
	latest *baseline.Baseline
	loaded map[string]*results.Table
	// warnings name what would keep a gate from deciding.
	warnings []string
}

// foresee returns the contract's outlook, which is nil without a baseline, and warnings
// of what would keep a gate from deciding.
func (f *File) foresee(ctx context.Context, at Place, now *Bound) (*Outlook, []string, error) {
	if now.Policy == nil {
		return nil, nil, nil
	}
	present, err := runner.Describe(ctx, at.Project, at.Store.Store, "", f.Evaluation)
	if err != nil {
		return nil, nil, err
	}
	p := &preview{Place: at, bound: now, manifest: present.Manifest, others: sampling.NewCalibrations(at.Store), loaded: map[string]*results.Table{}}
	// A contract that names no baseline does not need one, so it may well be missing.
	if b, err := baseline.Find(at.Project.Dir, baseline.Word, f.Evaluation, ""); err == nil && policyOf(b.Manifest, now.Policy.Prices).differences(*now.Policy) == "" {
		p.latest = b
	}
	outlook := new(Outlook)
	var all stats.Prospects
	for _, r := range now.Contract.Requirements {
		prospects, err := p.prospects(ctx, r, outlook)
		if err != nil {
			return nil, nil, fmt.Errorf("requirement %q: %w", r.ID, err)
		}
		if prospects == nil {
			outlook.LeftOut = append(outlook.LeftOut, r.ID)
			continue
		}
		all, outlook.Requirements = append(all, prospects...), append(outlook.Requirements, RequirementChance{r.ID, prospects.Chance(1, 1)})
	}
	if all == nil {
		return nil, p.warnings, nil
	}
	outlook.Chance = all.Chance(1, 1)
	if cases, labels, ok := all.Growth(float64(outlook.Cases) / float64(max(outlook.Labels, 1))); ok {
		outlook.CasesNeeded, outlook.LabelsNeeded = grown(outlook.Cases, cases), grown(outlook.Labels, labels)
		if outlook.Labels > 0 {
			outlook.LabelsNeeded = max(outlook.LabelsNeeded, min(stats.MinLabels, outlook.CasesNeeded))
		}
	}
	return outlook, p.warnings, nil
}

// grown multiplies a size, and rounds it up to two digits.
func grown(size int, factor float64) int {
	if factor == 1 || size == 0 {
		return size
	}
	exact := float64(size) * factor
	unit := math.Pow(10, max(math.Floor(math.Log10(exact))-1, 0))
	return int(math.Ceil(exact/unit) * unit)
}

// isExpectations is true of the criterion that every run has, and that drops out where no item expects anything.
func isExpectations(c evidence.GradedCriterion) bool {
	return c.Criterion.Name == evidence.Expectations
}

func (p *preview) warn(r gate.Requirement, format string, args ...any) {
	p.warnings = append(p.warnings, fmt.Sprintf("%s would make the gate exit 2: %s.", r.ID, fmt.Sprintf(format, args...)))
}

// warnOfBorrowing is for what stops only a candidate that must borrow.
func (p *preview) warnOfBorrowing(r gate.Requirement, format string, args ...any) {
	p.warnings = append(p.warnings, fmt.Sprintf("%s needs labels on each run that is gated, or the gate exits 2: %s.", r.ID, fmt.Sprintf(format, args...)))
}

// prospects returns those of each threshold and slice of a requirement, and notes their
// sizes in the outlook. It is nil where there is nothing to go by.
func (p *preview) prospects(ctx context.Context, r gate.Requirement, outlook *Outlook) (prospects stats.Prospects, _ error) {
	by, decidable, err := p.check(ctx, r)
	if err != nil || !decidable {
		return nil, err
	}
	t, err := p.baselineOf(r)
	if err != nil || t == nil {
		return nil, err
	}
	m := metricOf(r)
	if !hasValues(t, m.Column) {
		p.warn(r, "the baseline has no value of %s, so a run like it would have none", m.Column)
		return nil, nil
	}
	if m.Aggregate != gate.PassRate && m.Aggregate != gate.Mean || !r.Equal.IsZero() {
		return nil, nil
	}
	rows, cases := rowsBySlice(t, r), 0
	for i, row := range t.Rows {
		if i == 0 || row.Case != t.Rows[i-1].Case {
			cases++
		}
	}
	for _, slice := range slices.Sorted(maps.Keys(rows)) {
		equal, err := equalOn(t.Subset(rows[slice]), r, by)
		if err != nil || math.IsNaN(equal.Level) {
			return nil, err
		}
		outlook.Cases, outlook.Labels = max(outlook.Cases, cases), max(outlook.Labels, equal.Labels)
		prospects = append(prospects, prospectsOf(equal, r)...)
	}
	return prospects, nil
}

// check warns of what would keep a gate from deciding a requirement, whatever the
// candidate. It also returns the calibration of its judge, if there is one.
func (p *preview) check(ctx context.Context, r gate.Requirement) (by *estimate.OtherRun, decidable bool, _ error) {
	m := metricOf(r)
	if r.NoWorseThan != nil && r.Use != gate.UseValue && m.Aggregate != gate.PassRate && m.Aggregate != gate.Mean {
		p.warn(r, "a difference in %s has no interval, so it needs use: value", r.Metric)
		return nil, false, nil
	}
	judged := slices.DeleteFunc(slices.Clone(p.manifest.Criteria), func(c evidence.GradedCriterion) bool {
		return c.Criterion.Name != m.Column && (m.Column != evidence.All || c.Judge == "")
	})
	fallible := func(c evidence.GradedCriterion) bool { return !c.Exact && !isExpectations(c) }
	switch {
	case !needsCorrection(r) || !slices.ContainsFunc(judged, fallible):
		return nil, true, nil
	case len(slices.DeleteFunc(slices.Clone(judged), isExpectations)) > 1:
		p.warn(r, "labels correct each criterion, but not %s, so it needs correction: none", m.Column)
		return nil, false, nil
	}
	var borrower store.Run
	if p.latest != nil {
		borrower.Manifest.Arm = p.latest.Manifest.Arm
	}
	found, err := p.others.Find(ctx, borrower, judged[slices.IndexFunc(judged, fallible)])
	if err != nil {
		return nil, false, err
	}
	if found != nil {
		by = &estimate.OtherRun{Calibration: found.Calibration, Arm: found.Run.Manifest.Arm}
	}
	if r.Correction != gate.Borrowed {
		return by, true, nil
	}
	if by == nil {
		p.warnOfBorrowing(r, "no run has the %d labels for %s that it could borrow", stats.MinLabels, m.Column)
		return nil, false, nil
	}
	_, err = by.Signal(estimate.CurrentRules)
	if refusal, refused := errors.AsType[*stats.RefusalError](err); refused {
		p.warnOfBorrowing(r, "the labels of %s cannot be lent, as assay %v", by.Arm, refusal)
		return nil, false, nil
	}
	return by, true, err
}

// baselineOf returns the results of the requirement's baseline, or else of the newest, or nil.
func (p *preview) baselineOf(r gate.Requirement) (*results.Table, error) {
	source := p.bound.sources[r.ID]
	if source == nil {
		source = p.latest
	}
	if source == nil {
		return nil, nil
	}
	if p.loaded[source.Name] == nil {
		snapshot, err := source.Load()
		if err != nil {
			return nil, err
		}
		p.loaded[source.Name] = snapshot.Table
	}
	return p.loaded[source.Name], nil
}

// hasValues is false for a judge or a metric that gave no row a value.
func hasValues(t *results.Table, name string) bool {
	if c := criterion(t, name); c != nil {
		return !c.HasJudge() || slices.ContainsFunc(c.Outcomes, evidence.Outcome.Decided)
	}
	if t.Metric(name) == nil {
		return true // it is read from the traces, or from a replay
	}
	return t.Measurements(name).Distribution().Mean().Defined()
}

// equalOn describes an equal candidate on some of a baseline's rows. Its Level
// is NaN if the rows give nothing to go by.
func equalOn(t *results.Table, r gate.Requirement, by *estimate.OtherRun) (equal estimate.Equal, err error) {
	name := metricOf(r).Column
	c := criterion(t, name)
	switch {
	case c == nil && t.Metric(name) != nil:
		equal = estimate.EqualTo(t.Measurements(name).Distribution().Mean())
	case c == nil:
		equal.Level = math.NaN()
	case c.Exact || !needsCorrection(r):
		equal = estimate.EqualTo(t.VerdictsOf(c).Judged())
	case r.Correction == gate.Borrowed && by != nil:
		equal, err = t.VerdictsOf(c).EqualBorrowing(*by)
	default:
		labels := usualLabels
		if by != nil {
			labels = by.Labels
		}
		share := float64(t.Len()) / float64(t.Whole().Len())
		equal, err = t.VerdictsOf(c).EqualLabelled(max(int(share*float64(labels)), stats.MinLabels), by)
	}
	if !r.MaxUnknown.IsZero() {
		equal.Unknown = 0
	}
	return equal, err
}

// prospectsOf has a prospect for each side on which a requirement can be missed.
func prospectsOf(equal estimate.Equal, r gate.Requirement) stats.Prospects {
	one := (&gate.Column{Kind: r.Kind()}).AmountOfOne()
	amount := func(v gate.Value) float64 { return float64(v.Amount()) / one }
	bound := r.Use == gate.UseBound || r.Use == "" && (equal.Labels > 0 || r.NoWorseThan != nil)
	switch {
	case r.NoWorseThan != nil:
		return stats.Prospects{equal.NoWorse(amount(r.NoWorseThan.Margin), bound)}
	case r.Between != nil:
		return stats.Prospects{equal.AtLeast(amount(r.Between.Min), bound), equal.AtMost(amount(r.Between.Max), bound)}
	case !r.AtLeast.IsZero():
		return stats.Prospects{equal.AtLeast(amount(r.AtLeast), bound)}
	}
	return stats.Prospects{equal.AtMost(amount(r.AtMost), bound)}
}
