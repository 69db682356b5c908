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
func (d *Evaluator) OpenRound(goal *project.Goal, o Opening) (*project.Round, error) {
	if open := d.project.OpenRound(goal.ID); open != nil {
		return nil, fmt.Errorf("round %s of %s is still open: close it first, as assay rounds --goal %[2]s suggests", open.ID, goal.ID)
	}
	round := &project.Round{
		ID: "r1", Goal: goal.ID, Dataset: o.Dataset, Status: project.Open, Opened: today(), From: o.From,
		Hypothesis: tidy(o.Hypothesis), Carried: distinct(o.Keep), BudgetUSD: o.BudgetUSD,
	}
	if rounds := d.project.RoundsOf(goal.ID); len(rounds) > 0 {
		last := rounds[len(rounds)-1]
		round.ID, round.From = "r"+strconv.Itoa(last.Number()+1), cmp.Or(o.From, last.ID)
	}
	if len(goal.Datasets) == 1 {
		round.Dataset = cmp.Or(round.Dataset, goal.Datasets[0].Dataset)
	}
	if err := d.checkOpening(goal, round, o); err != nil {
		return nil, err
	}
	for _, change := range o.Changes {
		round.Changes = append(round.Changes, tidy(change))
	}
	for _, arm := range distinct(o.Retire) {
		round.Retired = append(round.Retired, project.Retirement{Arm: arm, Reason: tidy(o.Reason), Date: round.Opened})
	}
	if b := d.baselineOf(goal.ID, round.Dataset); b != nil {
		round.Baseline = b.Name
	}
	content, err := yamlfile.Marshal(round)
	if err != nil {
		return nil, err
	}
	return round, disk.WriteFile(d.project.Path(round.File()), content)
}

func (d *Evaluator) checkOpening(goal *project.Goal, round *project.Round, o Opening) error {
	if err := d.checkDataset(goal, round.Dataset); err != nil {
		return fmt.Errorf("--dataset: %w", err)
	}
	if _, err := d.project.Round(goal.ID, round.From); err != nil && round.From != "" {
		return fmt.Errorf("--from: %w", err)
	}
	switch err := project.CheckSentence(o.Reason); {
	case len(o.Retire) > 0 && err != nil:
		return fmt.Errorf("--retire needs a --reason: %w", err)
	case len(o.Retire) == 0 && o.Reason != "":
		return errors.New("--reason says why arms are dropped: name them with --retire")
	case !(o.BudgetUSD >= 0) || math.IsInf(o.BudgetUSD, 0):
		return errors.New("--budget-usd must be an amount of dollars, such as 5")
	}
	ran := slices.DeleteFunc(slices.Clone(d.runs), func(run store.Run) bool { return run.Manifest.Dataset != round.Dataset })
	for _, arm := range slices.Concat(o.Keep, o.Retire) {
		_, declared := d.project.Arms.Get(arm)
		switch kept := slices.Contains(o.Keep, arm); {
		case !declared && !hasArm(d.runs, arm):
			return fmt.Errorf("there is no arm %q%s", arm, yamlfile.Choices(arm, d.project.Arms.Names()))
		case kept && slices.Contains(o.Retire, arm):
			return fmt.Errorf("%s cannot be both kept and retired", arm)
		case kept && !hasArm(ran, arm):
			return fmt.Errorf("%s has no run on %s to carry in: give the arm round: %s instead, and evaluate it", arm, round.Dataset, round.ID)
		}
	}
	return nil
}

// checkDataset refuses a dataset that is not both the project's and the goal's.
func (d *Evaluator) checkDataset(goal *project.Goal, name string) error {
	if !slices.Contains(goal.DatasetNames(), name) {
		return fmt.Errorf("%q is not one of the datasets of goal %s%s", name, goal.ID, yamlfile.Choices(name, goal.DatasetNames()))
	}
	return yamlfile.Known("dataset", name, d.project.Datasets.Names())
}

func checkOpen(round *project.Round) error {
	if round.IsOpen() {
		return nil
	}
	return fmt.Errorf("round %s of %s is closed: assay round-open opens the next", round.ID, round.Goal)
}

// Retire drops arms from an open round, and returns the round as it then is.
func (d *Evaluator) Retire(round *project.Round, arms []string, reason string) (*project.Round, error) {
	if err := checkOpen(round); err != nil {
		return nil, err
	}
	if err := project.CheckSentence(reason); err != nil {
		return nil, fmt.Errorf("--reason: %w", err)
	}
	after := *round
	var changes []yamlfile.Change
	for _, arm := range distinct(arms) {
		if err := d.checkInPlay(round, arm); err != nil {
			return nil, err
		}
		retirement := project.Retirement{Arm: arm, Reason: tidy(reason), Date: today()}
		after.Retired, changes = append(slices.Clip(after.Retired), retirement), append(changes, yamlfile.Append(retirement, "retired"))
	}
	return &after, yamlfile.Edit(d.project.Path(round.File()), changes...)
}

func (d *Evaluator) checkInPlay(round *project.Round, arm string) error {
	switch playing := d.inPlay(round); {
	case round.Retires(arm):
		return fmt.Errorf("%s is already retired from round %s", arm, round.ID)
	case !slices.Contains(playing, arm):
		return fmt.Errorf("%q is not in round %s%s", arm, round.ID, yamlfile.Choices(arm, playing))
	}
	return nil
}

// CloseRound records a conclusion and, unless promote is empty, makes that arm or
// run the baseline. It returns the round as it then is. An error leaves neither
// done; a kill may leave only the baseline, which the next closing takes up.
func (d *Evaluator) CloseRound(ctx context.Context, round *project.Round, conclusion, promote string) (*project.Round, *baseline.Baseline, error) {
	if err := checkOpen(round); err != nil {
		return nil, nil, err
	}
	if err := project.CheckSentence(conclusion); err != nil {
		return nil, nil, fmt.Errorf("--conclusion: %w", err)
	}
	after, path := *round, d.project.Path(round.File())
	after.Status, after.Closed, after.Conclusion = project.Closed, today(), tidy(conclusion)
	changes := []yamlfile.Change{yamlfile.Set(after.Status, "status"), yamlfile.Set(after.Closed, "closed"), yamlfile.Set(after.Conclusion, "conclusion")}
	promoted, fresh, err := d.closingBaseline(ctx, round, conclusion, promote)
	if err != nil {
		return nil, nil, fmt.Errorf("%w\nNothing was promoted, and round %s is still open", err, round.ID)
	}
	if promoted != nil {
		after.Promoted = promoted.Name
		changes = append(changes, yamlfile.Set(after.Promoted, "promoted"))
	}
	if err = yamlfile.Edit(path, changes...); err != nil && fresh {
		err = fmt.Errorf("%w\nNothing was promoted, and round %s is still open", errors.Join(err, os.Remove(promoted.Path())), round.ID)
	}
	return &after, promoted, err
}

// closingBaseline returns the baseline that a round closes with, or nil. It is not
// fresh if a closing that was cut short has already made it.
func (d *Evaluator) closingBaseline(ctx context.Context, round *project.Round, conclusion, promote string) (_ *baseline.Baseline, fresh bool, _ error) {
	made := d.halfClosed(round)
	if promote == "" || made != nil && promote == made.Run {
		return made, false, nil
	}
	run, err := d.runToPromote(ctx, round, promote)
	if err != nil || made != nil && made.Run == run.Name {
		return made, false, err
	}
	b, err := d.Promote(ctx, run, baseline.Promotion{Reason: conclusion, Goal: round.Goal, Round: round.ID, ClosesRound: true})
	return b, true, err
}

// halfClosed returns the present baseline if it was made by a closing of the round
// that was killed before it could write the round's file, and else nil.
func (d *Evaluator) halfClosed(round *project.Round) *baseline.Baseline {
	b := d.baselineOf(round.Goal, round.Dataset)
	if b == nil || !b.ClosesRound || b.Round != round.ID || !round.IsOpen() || round.Promoted == b.Name {
		return nil
	}
	return b
}

// finishClosing is the command that completes a closing that was cut short.
func finishClosing(round *project.Round, made *baseline.Baseline) Suggestion {
	why := fmt.Sprintf("Closing %s was cut short after %s was promoted.", round.ID, made.Manifest.Arm)
	return suggest(Close, why, in(round, "round-close", "--conclusion", made.Reason)...)
}

// runToPromote takes an arm's name for the run that the round ranks.
func (d *Evaluator) runToPromote(ctx context.Context, round *project.Round, name string) (store.Run, error) {
	goal, err := d.project.Goal(round.Goal)
	if err != nil {
		return store.Run{}, err
	}
	fields, _, err := d.fields(ctx, goal, d.runsIn(round))
	if err != nil {
		return store.Run{}, err
	}
	if t := largest(fields).tableOf(name); t != nil {
		return t.Run, nil
	}
	run, err := d.store.ResolveOne(ctx, name, "")
	if err == nil && run.Manifest.Dataset != round.Dataset {
		err = fmt.Errorf("run %s is on the dataset %s, and the round is on %s", run.Name, run.Manifest.Dataset, round.Dataset)
	}
	if err != nil {
		return run, err
	}
	return run, d.checkInPlay(round, run.Manifest.Arm)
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
