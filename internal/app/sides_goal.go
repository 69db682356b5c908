package app

import (
	"context"
	"errors"
	"slices"

	"github.com/assay-eval/assay/internal/baseline"
	"github.com/assay-eval/assay/internal/compare"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/text/prose"
	"github.com/assay-eval/assay/notice"
)

// goalNamed returns a goal, which need not be named if no other would fit, and
// its round if one is named.
func goalNamed(p *project.Project, goalName, roundName string) (*project.Goal, *project.Round, error) {
	if goalName == "" {
		fitting := slices.DeleteFunc(p.Goals.Names(), func(name string) bool {
			_, err := p.Round(name, roundName)
			return err != nil && roundName != "" && len(p.Goals) > 1
		})
		switch {
		case len(p.Goals) == 0:
			return nil, nil, notice.Errorf(notice.NotFound, "the project has no goal").
				Advise("describe one in %s, with the keys that %s lists", project.GoalsFolder, notice.Schema.On("goal"))
		case len(fitting) != 1:
			return nil, nil, notice.Errorf(notice.Ambiguous, "no goal is named").
				Advise("say which goal with %s: the project has %s", notice.Goal, prose.List(p.Goals.Names()))
		}
		goalName = fitting[0]
	}
	goal, err := p.Goal(goalName)
	if err != nil {
		return nil, nil, notice.Errorf(notice.NotFound, "%w", err)
	}
	if roundName == "" {
		return goal, nil, nil
	}
	round, err := p.Round(goal.ID, roundName)
	if err != nil {
		return nil, nil, notice.Errorf(notice.NotFound, "%w", err)
	}
	return goal, round, nil
}

// completion supplies the names that a request leaves out, from its goal or round.
type completion func(ctx context.Context, s *sides, names []string) ([]string, error)

// everyArm takes all the arms that the scope ranks.
func everyArm(_ context.Context, s *sides, names []string) ([]string, error) {
	if !s.goal.Ranks() && len(s.request.Measures) == 0 {
		return nil, notice.Errorf(notice.Refused, "goal %s is a guard, which ranks nothing", s.goal.ID).
			Advise("%s tests each arm against the baseline", notice.Goals.With(notice.Goal, s.goal.ID))
	}
	if len(names) > 0 {
		return names, nil
	}
	var reasons []error
	for _, note := range s.scope.Notes {
		s.notices = append(s.notices, notice.New(notice.Refused, "", "%s", note))
		reasons = append(reasons, errors.New(note))
	}
	if len(s.scope.Tables) == 0 {
		return nil, errors.Join(append(reasons, notice.Errorf(notice.NotFound, "no arm is left to compare: name some to compare them anyway"))...)
	}
	return compare.Names(s.scope.Tables), nil
}

// leaderLast sets the arm named, or else all the others, against the leader.
func leaderLast(ctx context.Context, s *sides, names []string) ([]string, error) {
	if len(names) > 1 {
		return names, nil
	}
	leader, err := s.scope.Leader(ctx)
	if err != nil {
		return nil, err
	}
	if len(names) == 0 {
		names = compare.Names(s.scope.Tables)
	}
	last := leader.Run.Manifest.Arm
	return append(slices.DeleteFunc(names, func(name string) bool { return name == last }), last), nil
}

// leaderAndStart makes the arm named, or else the leader, A and the starting baseline B.
func leaderAndStart(ctx context.Context, s *sides, names []string) ([]string, error) {
	if len(names) > 1 {
		return names, nil
	}
	if s.scope.Start == nil {
		return nil, notice.Errorf(notice.NotFound, "there was no baseline to start from: name two arms")
	}
	if len(names) == 0 {
		leader, err := s.scope.Leader(ctx)
		if err != nil {
			return nil, err
		}
		names = []string{leader.Run.Manifest.Arm}
	}
	return append(names, baseline.Word+":"+s.scope.Start.Name), nil
}
