package app

import (
	"context"
	"slices"

	"github.com/assay-eval/assay/internal/label"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/notice"
)

// JudgeStatuses says whether each judge can be trusted, and whether its calibration is current.
type JudgeStatuses struct {
	Judges []label.JudgeStatus `json:"judges"`
	// HasRuns is false before the first run.
	HasRuns bool `json:"-"`
	Freshness
}

// Stale returns the judges whose calibration cannot be relied on.
func (s JudgeStatuses) Stale() []label.JudgeStatus {
	return slices.DeleteFunc(slices.Clone(s.Judges), func(judge label.JudgeStatus) bool { return judge.Status != label.Stale })
}

// JudgeStatuses checks the calibration of every judge in use, and calls none.
func (a *App) JudgeStatuses(ctx context.Context) (JudgeStatuses, error) {
	runs, err := a.latestRunsIfAny(ctx)
	if err != nil {
		return JudgeStatuses{}, err
	}
	statuses, err := a.judgeStatuses(ctx)
	if err != nil {
		return JudgeStatuses{}, err
	}
	return JudgeStatuses{statuses, len(runs) > 0, a.freshness(ctx, runs...)}, nil
}

func (a *App) judgeStatuses(ctx context.Context) (statuses []label.JudgeStatus, _ error) {
	err := a.withJudges(ctx, Calls{}, func(ctx context.Context, judges label.Judges) (err error) {
		statuses, err = judges.Status(ctx)
		return err
	})
	return statuses, err
}

// CompareJudgesRequest sets judges side by side, on the subject's run with the most labels.
type CompareJudgesRequest struct {
	LabelSubject
	// Judges are names under judges: in the project's file. None means all.
	Judges []string
	// Limit is the most disagreements to list.
	Limit int
	Calls
}

// JudgeComparison is how some judges did on a run's labelled traces.
type JudgeComparison struct {
	label.JudgeComparison
	Freshness
}

// CompareJudges has judges answer for the labelled traces. Their verdicts are cached, and no run changes.
func (a *App) CompareJudges(ctx context.Context, request CompareJudgesRequest) (result JudgeComparison, _ error) {
	runs, err := a.runsOfSubject(ctx, request.LabelSubject)
	if err != nil {
		return result, err
	}
	err = a.withJudges(ctx, request.Calls, func(ctx context.Context, judges label.Judges) error {
		table, column, err := label.Labelled(ctx, judges.Store, runs, request.Criterion, "judges compare")
		if err != nil {
			return err
		}
		result.JudgeComparison, err = judges.CompareJudges(ctx, table, column, request.Judges, request.Limit)
		return err
	})
	if err != nil {
		return result, err
	}
	result.Freshness = a.freshness(ctx, runs...)
	return result, nil
}

// TuneCascadeRequest asks for the threshold at which a cheap judge's verdict is kept.
type TuneCascadeRequest struct {
	LabelSubject
	// Judges names a cheap and a strong judge, or one cascade of two named judges.
	Judges []string
	// Name is what to call a new cascade.
	Name string
	// Risk is the largest share of verdicts that may differ from the strong judge's.
	Risk float64
	// Count is the most dev traces to use.
	Count int
	// Write puts the cascade in the project's file.
	Write bool
	Calls
}

// CascadeTuning is a cascade's threshold, and what it saves.
type CascadeTuning struct {
	label.Tuning
	Freshness
}

// TuneCascade picks a cascade's threshold on the dev split. It needs no labels.
func (a *App) TuneCascade(ctx context.Context, request TuneCascadeRequest) (result CascadeTuning, _ error) {
	p, err := a.Project()
	if err != nil {
		return result, err
	}
	options, err := request.options(p)
	if err != nil {
		return result, err
	}
	if options.Run, err = a.runOfSubject(ctx, request.LabelSubject); err != nil {
		return result, err
	}
	err = a.withJudges(ctx, request.Calls, func(ctx context.Context, judges label.Judges) (err error) {
		result.Tuning, err = judges.Tune(ctx, options)
		if err != nil || !request.Write {
			return err
		}
		return result.Write(p)
	})
	if err != nil {
		return result, err
	}
	result.Freshness = a.freshness(ctx, options.Run)
	return result, nil
}

func (r TuneCascadeRequest) options(p *project.Project) (label.TuneOptions, error) {
	options := label.TuneOptions{Criterion: r.Criterion, Name: r.Name, Risk: r.Risk, Most: r.Count}
	switch len(r.Judges) {
	case 2:
		options.Cheap, options.Strong = r.Judges[0], r.Judges[1]
		return options, nil
	case 1:
		if cascade := p.Judges[r.Judges[0]].Cascade; cascade != nil && cascade.Cheap.Name != "" && cascade.Strong.Name != "" {
			options.Name, options.Cheap, options.Strong = r.Judges[0], cascade.Cheap.Name, cascade.Strong.Name
			return options, nil
		}
	}
	return options, notice.Errorf(notice.InvalidRequest, "give a cheap and a strong judge, or a cascade of two named judges")
}
