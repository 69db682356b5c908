package runner

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model"
	"github.com/assay-eval/assay/internal/store"
)

const (
	// mostPrecedents is how many of the latest runs that paid for anything a forecast looks at.
	mostPrecedents = 50
	// mostStandIns is how many stored executions stand for those that are still to come.
	mostStandIns = 64
)

// pastRun is a run with what it paid for.
type pastRun struct {
	store.Run
	stages []store.StageSpending
}

// pastRuns returns the latest runs that made calls, newest first.
func (r *Runner) pastRuns(ctx context.Context) (past []pastRun, _ error) {
	runs, err := r.store.Runs(ctx)
	if err != nil {
		return nil, err
	}
	runs = slices.DeleteFunc(runs, func(run store.Run) bool { return run.Spent.Calls == 0 })
	for _, run := range runs[:min(len(runs), mostPrecedents)] {
		stages, err := r.store.RunSpending(ctx, run.Row)
		if err != nil {
			return nil, err
		}
		past = append(past, pastRun{run, stages})
	}
	return past, nil
}

func (p pastRun) spentOn(stage store.Stage) store.Spending {
	if i := slices.IndexFunc(p.stages, func(s store.StageSpending) bool { return s.Stage == stage }); i >= 0 {
		return p.stages[i].Spending
	}
	return store.Spending{}
}

func (p pastRun) spentOnCriterion(c evidence.GradedCriterion) store.Spending {
	return p.spentOn(store.Stage{Kind: store.StageCriterion, Name: c.Criterion.Name, Grading: c.Grading})
}

// A precedent is what one stage of a job used in an earlier run. The zero value is none.
type precedent struct {
	// outlook serves a forecast from the text of a request.
	outlook model.Outlook
	// total is what the very same work used, and serves where no request can be foreseen.
	total store.Spending
}

func (p precedent) exists() bool { return p != precedent{} }

// times returns what so many results would use.
func (p precedent) times(results int64) evidence.Usage {
	return p.total.Times(float64(results) / float64(max(p.total.Results, 1)))
}

func outlookOf(s store.Spending) (outlook model.Outlook) {
	if s.EstimatedInput > 0 {
		outlook.InputRatio = float64(s.CountedInput) / float64(s.EstimatedInput)
	}
	if s.InputTokens > 0 {
		outlook.Output, outlook.Cached = float64(s.OutputTokens)/float64(s.Calls), cachedShare(s)
	}
	return outlook
}

func cachedShare(s store.Spending) float64 {
	return float64(s.CachedTokens) / float64(max(s.InputTokens, 1))
}

// precedents is what earlier runs say of a job's work.
type precedents struct {
	application, participant precedent
	// graders has one for each of the job's.
	graders []precedent
	// standIns are executions like those that the job will make.
	standIns []evidence.Execution
}

func (j *Job) findPrecedents(ctx context.Context, past []pastRun) (p precedents, err error) {
	for _, g := range j.graders {
		p.graders = append(p.graders, g.precedentIn(past))
	}
	run, sameArm := j.likestRun(past)
	if run == nil {
		return p, nil
	}
	p.application.outlook = outlookOf(run.spentOn(applicationStage))
	// An execution keeps its standard cost, even if a batch or recorded calls spared the run some.
	stored, err := j.runner.store.ExecutionsUsage(ctx, run.Row)
	if err != nil {
		return p, err
	}
	p.application.outlook.Output = outlookOf(stored).Output
	if sameArm {
		p.application.total, p.participant.total = stored, run.spentOn(participantStage)
		p.participant.total.Results = run.spentOn(applicationStage).Results
	}
	p.standIns, err = j.runner.standIns(ctx, run.Row)
	return p, err
}

// likestRun returns the latest run of the job's application: that of its arm, or else
// of another with the same model or address. It is nil if there is none.
func (j *Job) likestRun(past []pastRun) (run *pastRun, sameArm bool) {
	if j.target == nil {
		return nil, false
	}
	own := j.Run.Manifest
	alike := func(m evidence.Manifest) bool {
		return !m.Recorded && m.Target.Adapter == own.Target.Adapter && m.Target.Model == own.Target.Model && m.Target.Address == own.Target.Address
	}
	for rank, matches := range []func(evidence.Manifest) bool{
		func(m evidence.Manifest) bool { return m.Behaviour == own.Behaviour && m.Dataset == own.Dataset },
		func(m evidence.Manifest) bool { return m.Arm == own.Arm && m.Dataset == own.Dataset },
		func(m evidence.Manifest) bool { return m.Arm == own.Arm },
		func(evidence.Manifest) bool { return true },
	} {
		if i := slices.IndexFunc(past, func(p pastRun) bool { return alike(p.Manifest) && matches(p.Manifest) }); i >= 0 {
			return &past[i], rank < 3 || own.Target.Model == ""
		}
	}
	return nil, false
}

// standIns returns some of a run's executions, evenly spread.
func (r *Runner) standIns(ctx context.Context, run store.Row) (executions []evidence.Execution, _ error) {
	rows, err := r.store.RunExecutions(ctx, run)
	if err != nil {
		return nil, err
	}
	slices.Sort(rows)
	for i, n := 0, min(len(rows), mostStandIns); i < n; i++ {
		execution, err := r.store.Execution(ctx, rows[i*len(rows)/n])
		if errors.Is(err, store.ErrForgotten) {
			continue
		}
		if err != nil {
			return nil, err
		}
		executions = append(executions, execution)
	}
	return executions, nil
}

// precedentIn goes by the latest run that paid the same judge for this criterion, or
// else for another, or else paid a judge of the same name.
func (g grader) precedentIn(past []pastRun) (p precedent) {
	if g.metric != nil {
		for _, run := range past {
			if spent := run.spentOn(g.stage()); spent.Results > 0 {
				return precedent{total: spent}
			}
		}
	}
	if g.judge == nil || g.judge.Exact {
		return p
	}
	sameJudge := func(c evidence.GradedCriterion) bool { return c.JudgeID == g.judge.ID }
	sameWork := func(c evidence.GradedCriterion) bool { return sameJudge(c) && c.Criterion.Name == g.name }
	// A judge of several parts may have reached its verdicts without a call.
	for _, run := range past {
		if i := slices.IndexFunc(run.Manifest.Criteria, sameWork); i >= 0 && p.total.Results == 0 {
			p.total = run.spentOnCriterion(run.Manifest.Criteria[i])
		}
	}
	own, run := latestPaid(past, sameWork)
	if run == nil {
		own, run = latestPaid(past, sameJudge)
	}
	if run == nil {
		own, _ = latestPaid(past, func(c evidence.GradedCriterion) bool { return c.Judge == g.judge.Name })
	}
	p.outlook = outlookOf(own)
	if run != nil {
		p.outlook.Missed = run.missedByCache(sameJudge)
	}
	return p
}

// latestPaid adds up what the latest run to pay for some criteria paid for them.
func latestPaid(past []pastRun, wanted func(evidence.GradedCriterion) bool) (total store.Spending, _ *pastRun) {
	for i, run := range past {
		for _, spent := range run.paidFor(wanted) {
			total = total.Plus(spent)
		}
		if total.Calls > 0 {
			return total, &past[i]
		}
	}
	return total, nil
}

func (p pastRun) paidFor(wanted func(evidence.GradedCriterion) bool) (paid []store.Spending) {
	for _, c := range p.Manifest.Criteria {
		if spent := p.spentOnCriterion(c); wanted(c) && spent.Calls > 0 {
			paid = append(paid, spent)
		}
	}
	return paid
}

// missedByCache returns the share of their input that the provider's cache did not serve to
// the best placed of a judge's criteria. It is 0 if the run gave that cache no chance.
func (p pastRun) missedByCache(ofJudge func(evidence.GradedCriterion) bool) float64 {
	paid := slices.DeleteFunc(p.paidFor(ofJudge), func(s store.Spending) bool {
		return s.Saved.Batch > 0 || s.InputTokens < s.Calls*model.LeastCachedUnasked
	})
	if len(paid) < 2 {
		return 0
	}
	best := cachedShare(slices.MaxFunc(paid, func(a, b store.Spending) int { return cmp.Compare(cachedShare(a), cachedShare(b)) }))
	// Above this the misses are those of the question and of short traces, which a forecast sees for itself.
	const working = 0.7
	if best > working {
		return 0
	}
	return 1 - best
}
