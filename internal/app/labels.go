package app

import (
	"context"

	"github.com/assay-eval/assay/internal/label"
	"github.com/assay-eval/assay/notice"
)

// LabelSubject chooses runs and one of their criteria.
type LabelSubject struct {
	// Arm is an arm, a run's ID or a baseline. Empty stands for each arm's latest run.
	Arm        string
	Evaluation string
	// Criterion may be empty if only one is not an exact check.
	Criterion string
}

func (a *App) runsOfSubject(ctx context.Context, s LabelSubject) ([]Run, error) {
	if s.Arm == "" {
		return a.latestRuns(ctx, s.Evaluation)
	}
	return a.runsNamed(ctx, s.Arm, s.Evaluation)
}

// runOfSubject is [App.runsOfSubject] for an operation that takes exactly one run.
func (a *App) runOfSubject(ctx context.Context, s LabelSubject) (Run, error) {
	if s.Arm != "" {
		return a.runNamed(ctx, s.Arm, s.Evaluation)
	}
	runs, err := a.latestRuns(ctx, s.Evaluation)
	if err != nil {
		return Run{}, err
	}
	arm := runs[0].Manifest.Arm
	for _, run := range runs {
		if run.Manifest.Arm != arm {
			return Run{}, notice.Errorf(notice.Ambiguous, "several arms have runs").
				Advise("choose an arm with %s, such as %s or %s", notice.Arm, arm, run.Manifest.Arm)
		}
	}
	return a.runNamed(ctx, arm, s.Evaluation)
}

// LabellerAgreement says how well labellers agree with each other.
type LabellerAgreement struct {
	Criteria []label.Consensus `json:"criteria"`
}

// LabellerAgreement compares the labellers of a criterion, or of each if the name is empty.
func (a *App) LabellerAgreement(ctx context.Context, criterion string) (LabellerAgreement, error) {
	p, st, err := a.open(ctx)
	if err != nil {
		return LabellerAgreement{}, err
	}
	criteria, err := label.Agreement(ctx, st.Store, p, criterion)
	return LabellerAgreement{criteria}, err
}

// LabelsNeededRequest asks how many labels an interval takes.
type LabelsNeededRequest struct {
	LabelSubject
	// Width is the interval's high limit minus its low one.
	Width float64
}

// LabelsNeeded is how many more labels each run needs.
type LabelsNeeded struct {
	Runs []label.Need `json:"runs"`
	Freshness
}

// LabelsNeeded predicts the labels that would narrow each run's interval to a width.
func (a *App) LabelsNeeded(ctx context.Context, request LabelsNeededRequest) (result LabelsNeeded, _ error) {
	if !(request.Width > 0 && request.Width < 1) {
		return result, notice.Errorf(notice.InvalidRequest, "give a width between 0 and 1, such as 0.1")
	}
	_, st, err := a.open(ctx)
	if err != nil {
		return result, err
	}
	runs, err := a.runsOfSubject(ctx, request.LabelSubject)
	if err != nil {
		return result, err
	}
	names, err := earlierNames(ctx, st.Store, runs)
	if err != nil {
		return result, err
	}
	for _, run := range runs {
		need, err := label.Needed(ctx, st, run, request.Criterion, request.Width)
		if err != nil {
			return result, err
		}
		need.Name = names[run.Name]
		result.Runs = append(result.Runs, need)
	}
	result.Freshness = a.freshness(ctx, runs...)
	return result, nil
}
