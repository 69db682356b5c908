package app

import (
	"cmp"
	"context"
	"slices"

	"github.com/assay-eval/assay/internal/baseline"
	"github.com/assay-eval/assay/internal/goal"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/notice"
)

// RoundsRequest chooses the rounds of one goal, or one round. The zero request chooses all.
type RoundsRequest struct {
	Goal, Round string
	// Purpose is what reads of the test split are logged under. The default is the operation.
	Purpose string
}

// Rounds lists rounds, oldest first.
type Rounds struct {
	Rounds []*goal.RoundReport `json:"rounds"`
	// Goals are those that were chosen, with or without rounds.
	Goals []*project.Goal `json:"-"`
	Freshness
}

// Of returns the rounds of one goal.
func (r Rounds) Of(g *project.Goal) []*goal.RoundReport {
	return slices.DeleteFunc(slices.Clone(r.Rounds), func(round *goal.RoundReport) bool { return round.Goal != g.ID })
}

// Rounds lists rounds, with the evidence of those that are open or that are named.
func (a *App) Rounds(ctx context.Context, request RoundsRequest) (Rounds, error) {
	p, evaluator, err := a.evaluator(ctx, cmp.Or(request.Purpose, string(notice.Rounds)))
	if err != nil {
		return Rounds{}, err
	}
	result, rounds := Rounds{Goals: allGoals(p)}, p.Rounds
	if request.Goal != "" || request.Round != "" || len(p.Goals) == 0 {
		named, round, err := goalNamed(p, request.Goal, request.Round)
		if err != nil {
			return Rounds{}, err
		}
		result.Goals, rounds = []*project.Goal{named}, p.RoundsOf(named.ID)
		if round != nil {
			rounds = []*project.Round{round}
		}
	}
	for _, round := range rounds {
		report := evaluator.Record(round)
		if round.IsOpen() || request.Round != "" {
			if report, err = evaluator.Round(ctx, round); err != nil {
				return Rounds{}, err
			}
		}
		result.Rounds = append(result.Rounds, report)
	}
	result.Freshness = a.freshness(ctx, evaluator.RunsRead()...)
	return result, nil
}

// OpenRoundRequest describes a goal's next round.
type OpenRoundRequest struct {
	// Goal may be empty if the project has only one.
	Goal string
	goal.Opening
}

// OpenRound writes a goal's next round. This and the other changes to rounds show in
// an App that [App.Reload] makes afterwards.
func (a *App) OpenRound(ctx context.Context, request OpenRoundRequest) (*project.Round, error) {
	d, err := a.decide(ctx, notice.RoundOpen)
	if err != nil {
		return nil, err
	}
	defer d.release()
	named, _, err := goalNamed(d.project, request.Goal, "")
	if err != nil {
		return nil, err
	}
	return d.evaluator.OpenRound(named, request.Opening)
}

// RoundChoice names a round. The default is the open round of the only goal.
type RoundChoice struct {
	Goal, Round string
}

func (c RoundChoice) find(p *project.Project) (*project.Round, error) {
	named, round, err := goalNamed(p, c.Goal, c.Round)
	if err != nil {
		return nil, err
	}
	round = cmp.Or(round, p.OpenRound(named.ID))
	if round == nil {
		return nil, notice.Errorf(notice.NotFound, "goal %s has no open round", named.ID).Advise("%s opens one", notice.RoundOpen)
	}
	return round, nil
}

// RetireRequest asks for arms to be dropped from an open round.
type RetireRequest struct {
	RoundChoice
	Arms []string
	// Reason is a sentence.
	Reason string
}

// Retire drops arms from a round, and returns the round as it then is.
func (a *App) Retire(ctx context.Context, request RetireRequest) (*project.Round, error) {
	d, err := a.decide(ctx, notice.RoundRetire)
	if err != nil {
		return nil, err
	}
	defer d.release()
	round, err := request.find(d.project)
	if err != nil {
		return nil, err
	}
	if len(request.Arms) == 0 {
		return nil, notice.Errorf(notice.InvalidRequest, "no arm is named").Advise("name the arm to drop with %s", notice.Arm)
	}
	return d.evaluator.Retire(round, request.Arms, request.Reason)
}

// CloseRoundRequest asks for an open round to be closed.
type CloseRoundRequest struct {
	RoundChoice
	// Conclusion is a sentence.
	Conclusion string
	// Promote is the arm or the run to make the baseline. It may be empty.
	Promote string
}

// ClosedRound is a round as its closing left it.
type ClosedRound struct {
	*project.Round
	// NewBaseline is nil if nothing was promoted.
	NewBaseline *baseline.Baseline `json:"-"`
	Freshness
}

// CloseRound records what a round found, and promotes the run that it chose. If the
// promotion is refused, the round stays open.
func (a *App) CloseRound(ctx context.Context, request CloseRoundRequest) (ClosedRound, error) {
	d, err := a.decide(ctx, notice.RoundClose)
	if err != nil {
		return ClosedRound{}, err
	}
	defer d.release()
	round, err := request.find(d.project)
	if err != nil {
		return ClosedRound{}, err
	}
	if err := goal.CheckClosing(round, request.Conclusion); err != nil {
		return ClosedRound{}, err
	}
	chosen, err := d.runToPromote(ctx, round, request.Promote)
	if err != nil {
		return ClosedRound{}, goal.StillOpen(round, err)
	}
	closed, promoted, err := d.evaluator.CloseRound(ctx, round, request.Conclusion, chosen)
	if err != nil {
		return ClosedRound{}, err
	}
	return ClosedRound{Round: closed, NewBaseline: promoted, Freshness: d.app.freshness(ctx, d.evaluator.RunsRead()...)}, nil
}

// runToPromote takes an arm's name for the run that the round ranks. It returns nil for no name.
func (d decision) runToPromote(ctx context.Context, round *project.Round, name string) (*Run, error) {
	if name == "" {
		return nil, nil
	}
	// The store may lack the run that an interrupted closing has already promoted.
	if made := d.evaluator.HalfClosed(round); made != nil && made.Run == name {
		run, err := d.app.promotedRun(ctx, made)
		return &run, err
	}
	ranked, err := d.evaluator.RankedRuns(ctx, round)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(ranked, func(run Run) bool { return run.Manifest.Arm == name }); i >= 0 {
		return &ranked[i], nil
	}
	run, err := d.app.runNamed(ctx, name, "")
	return &run, err
}
