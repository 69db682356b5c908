package goal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-eval/assay/internal/baseline"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/text/disk"
	"github.com/assay-eval/assay/internal/text/secret"
	"github.com/assay-eval/assay/internal/text/yamlfile"
	"github.com/assay-eval/assay/notice"
)

// Opening describes a new round.
type Opening struct {
	// Dataset may be empty if the goal has only one. From is the goal's last round by default.
	Dataset, From, Hypothesis string
	Changes                   []string
	// Keep names the arms to carry in, and Retire those to drop for Reason.
	Keep, Retire []string
	Reason       string
	BudgetUSD    float64
}

// OpenRound writes a goal's next round. It refuses while another is open.
func (ev *Evaluator) OpenRound(goal *project.Goal, o Opening) (*project.Round, error) {
	if open := ev.project.OpenRound(goal.ID); open != nil {
		return nil, notice.Errorf(notice.Refused, "round %s of %s is still open", open.ID, goal.ID).
			Advise("close it first, as %s suggests", notice.Rounds.With(notice.Goal, goal.ID))
	}
	round := &project.Round{
		ID: "r1", Goal: goal.ID, Dataset: o.Dataset, Status: project.Open, Opened: today(), From: o.From,
		Hypothesis: tidy(o.Hypothesis), Carried: distinct(o.Keep), BudgetUSD: o.BudgetUSD,
	}
	if rounds := ev.project.RoundsOf(goal.ID); len(rounds) > 0 {
		last := rounds[len(rounds)-1]
		round.ID, round.From = "r"+strconv.Itoa(last.Number()+1), cmp.Or(o.From, last.ID)
	}
	if len(goal.Datasets) == 1 {
		round.Dataset = cmp.Or(round.Dataset, goal.Datasets[0].Dataset)
	}
	if err := ev.checkOpening(goal, round, o); err != nil {
		return nil, err
	}
	for _, change := range o.Changes {
		round.Changes = append(round.Changes, tidy(change))
	}
	for _, arm := range distinct(o.Retire) {
		round.Retired = append(round.Retired, project.Retirement{Arm: arm, Reason: tidy(o.Reason), Date: round.Opened})
	}
	if b := ev.baselineOf(goal.ID, round.Dataset); b != nil {
		round.Baseline = b.Name
	}
	content, err := yamlfile.Marshal(round)
	if err != nil {
		return nil, err
	}
	return round, disk.WriteFile(ev.project.Path(round.File()), content)
}

func (ev *Evaluator) checkOpening(goal *project.Goal, round *project.Round, o Opening) error {
	if err := ev.checkDataset(goal, round.Dataset); err != nil {
		return notice.Errorf(notice.InvalidRequest, "%w", err).In(notice.Dataset)
	}
	if _, err := ev.project.Round(goal.ID, round.From); err != nil && round.From != "" {
		return notice.Errorf(notice.NotFound, "%w", err).In(notice.From)
	}
	switch err := project.CheckSentence(o.Reason); {
	case len(o.Retire) > 0 && err != nil:
		return notice.Errorf(notice.InvalidRequest, "no reason is given for dropping the arms").Advise("%s needs a %s: %v", notice.Retire, notice.Reason, err)
	case len(o.Retire) == 0 && o.Reason != "":
		return notice.Errorf(notice.InvalidRequest, "a reason says why arms are dropped").Advise("name them with %s", notice.Retire)
	case !(o.BudgetUSD >= 0) || math.IsInf(o.BudgetUSD, 0):
		return notice.Errorf(notice.InvalidRequest, "the budget must be an amount of dollars, such as 5").In(notice.BudgetUSD)
	}
	ran := slices.DeleteFunc(slices.Clone(ev.runs), func(run store.Run) bool { return run.Manifest.Dataset != round.Dataset })
	for _, arm := range slices.Concat(o.Keep, o.Retire) {
		_, declared := ev.project.Arms.Get(arm)
		switch kept := slices.Contains(o.Keep, arm); {
		case !declared && !hasArm(ev.runs, arm):
			return notice.Errorf(notice.NotFound, "there is no arm %q%s", arm, yamlfile.Choices(arm, ev.project.Arms.Names()))
		case kept && slices.Contains(o.Retire, arm):
			return notice.Errorf(notice.InvalidRequest, "%s cannot be both kept and retired: choose one", arm)
		case kept && !hasArm(ran, arm):
			return notice.Errorf(notice.NotFound, "%s has no run on %s to carry in: give the arm round: %s instead, and evaluate it", arm, round.Dataset, round.ID)
		}
	}
	return nil
}

// checkDataset refuses a dataset that is not both the project's and the goal's.
func (ev *Evaluator) checkDataset(goal *project.Goal, name string) error {
	if !slices.Contains(goal.DatasetNames(), name) {
		return fmt.Errorf("%q is not one of the datasets of goal %s%s", name, goal.ID, yamlfile.Choices(name, goal.DatasetNames()))
	}
	return yamlfile.Known("dataset", name, ev.project.Datasets.Names())
}

func checkOpen(round *project.Round) error {
	if round.IsOpen() {
		return nil
	}
	return notice.Errorf(notice.Refused, "round %s of %s is closed", round.ID, round.Goal).Advise("%s opens the next", notice.RoundOpen)
}

// Retire drops arms from an open round, and returns the round as it then is.
func (ev *Evaluator) Retire(round *project.Round, arms []string, reason string) (*project.Round, error) {
	if err := checkOpen(round); err != nil {
		return nil, err
	}
	if err := project.CheckSentence(reason); err != nil {
		return nil, notice.Errorf(notice.InvalidRequest, "%w", err).In(notice.Reason)
	}
	after := *round
	var changes []yamlfile.Change
	for _, arm := range distinct(arms) {
		if err := ev.checkInPlay(round, arm); err != nil {
			return nil, err
		}
		retirement := project.Retirement{Arm: arm, Reason: tidy(reason), Date: today()}
		after.Retired, changes = append(slices.Clip(after.Retired), retirement), append(changes, yamlfile.Append(retirement, "retired"))
	}
	return &after, yamlfile.Edit(ev.project.Path(round.File()), changes...)
}

func (ev *Evaluator) checkInPlay(round *project.Round, arm string) error {
	switch playing := ev.inPlay(round); {
	case round.Retires(arm):
		return notice.Errorf(notice.Refused, "%s is already retired from round %s: name an arm that is still in it", arm, round.ID)
	case !slices.Contains(playing, arm):
		return notice.Errorf(notice.NotFound, "%q is not in round %s%s", arm, round.ID, yamlfile.Choices(arm, playing))
	}
	return nil
}

// CheckClosing refuses a round that is closed, and a conclusion that is no sentence.
func CheckClosing(round *project.Round, conclusion string) error {
	if err := checkOpen(round); err != nil {
		return err
	}
	if err := project.CheckSentence(conclusion); err != nil {
		return notice.Errorf(notice.InvalidRequest, "%w", err).In(notice.Conclusion)
	}
	return nil
}

// StillOpen adds to the error that ended a closing that nothing was changed.
func StillOpen(round *project.Round, err error) error {
	return notice.Wrap(err).Advise("Nothing was promoted, and round %s is still open", round.ID)
}

// CloseRound records a conclusion that [CheckClosing] has passed and, unless promote is
// nil, makes that run the baseline. It returns the round as it then is. An error leaves
// neither done; a kill may leave only the baseline, which the next closing takes up.
func (ev *Evaluator) CloseRound(ctx context.Context, round *project.Round, conclusion string, promote *store.Run) (*project.Round, *baseline.Baseline, error) {
	after, path := *round, ev.project.Path(round.File())
	after.Status, after.Closed, after.Conclusion = project.Closed, today(), tidy(conclusion)
	contest, err := ev.contestOf(round)
	if err != nil {
		return nil, nil, StillOpen(round, err)
	}
	changes := []yamlfile.Change{yamlfile.Set(after.Status, "status"), yamlfile.Set(after.Closed, "closed"), yamlfile.Set(after.Conclusion, "conclusion")}
	promoted, fresh, err := ev.closingBaseline(ctx, round, conclusion, promote)
	if err != nil {
		return nil, nil, StillOpen(round, err)
	}
	if promoted != nil {
		after.Promoted = promoted.Name
		changes = append(changes, yamlfile.Set(after.Promoted, "promoted"))
	}
	after.Contest = contest
	err = yamlfile.Edit(path, append(changes, yamlfile.Set(contest, "contest"))...)
	if err != nil && fresh {
		err = StillOpen(round, errors.Join(err, os.Remove(promoted.Path())))
	}
	return &after, promoted, err
}

// closingBaseline returns the baseline that a round closes with, or nil. It is not
// fresh if a closing that was cut short has already made it.
func (ev *Evaluator) closingBaseline(ctx context.Context, round *project.Round, conclusion string, run *store.Run) (_ *baseline.Baseline, fresh bool, _ error) {
	made := ev.HalfClosed(round)
	if run == nil || made != nil && made.Run == run.Name {
		return made, false, nil
	}
	if on := run.Manifest.Dataset; on != round.Dataset {
		return nil, false, notice.Errorf(notice.Mismatch, "run %s is on the dataset %s, and the round is on %s: name a run on that", run.Name, on, round.Dataset)
	}
	if err := ev.checkInPlay(round, run.Manifest.Arm); err != nil {
		return nil, false, err
	}
	b, err := ev.Promote(ctx, *run, baseline.Promotion{Reason: conclusion, Goal: round.Goal, Round: round.ID, ClosesRound: true})
	return b, true, err
}

// HalfClosed returns the present baseline if it was made by a closing of the round
// that was killed before it could write the round's file, and else nil.
func (ev *Evaluator) HalfClosed(round *project.Round) *baseline.Baseline {
	b := ev.baselineOf(round.Goal, round.Dataset)
	if b == nil || !b.ClosesRound || b.Round != round.ID || !round.IsOpen() || round.Promoted == b.Name {
		return nil
	}
	return b
}

// finishClosing is the step that completes a closing that was cut short.
func finishClosing(round *project.Round, made *baseline.Baseline) Suggestion {
	why := fmt.Sprintf("Closing %s was cut short after %s was promoted.", round.ID, made.Manifest.Arm)
	return suggest(Close, why, closeAction(round, made.Reason))
}

// RankedRuns returns the runs that a round ranks, one for each arm.
func (ev *Evaluator) RankedRuns(ctx context.Context, round *project.Round) ([]store.Run, error) {
	goal, err := ev.project.Goal(round.Goal)
	if err != nil {
		return nil, err
	}
	scorings, _, err := ev.byScoring(ctx, goal, ev.runsIn(round))
	return largest(scorings).runs(), err
}

func tidy(text string) string { return secret.Scrub(strings.TrimSpace(text)) }

func distinct(names []string) (once []string) {
	for _, name := range names {
		if !slices.Contains(once, name) {
			once = append(once, name)
		}
	}
	return once
}
