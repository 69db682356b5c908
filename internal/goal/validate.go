package goal

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/baseline"
	"github.com/assay-eval/assay/internal/contract"
	"github.com/assay-eval/assay/internal/dataset"
	"github.com/assay-eval/assay/internal/dataset/ingest"
	"github.com/assay-eval/assay/internal/deploy"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/text/yamlfile"
	"github.com/assay-eval/assay/notice"
)

// builtInMetrics are all better when lower.
var builtInMetrics = []string{results.Latency, results.Cost, results.Tokens, results.Turns, results.ToolCalls, results.OutputBytes, results.ReplayMismatches}

// Validate checks that goals, rounds, arms, baselines, label sets, captures and
// the given runs, newest first, fit together. The notes are no faults.
func Validate(p *project.Project, runs []store.Run) (notes []string, _ error) {
	ev := &Evaluator{project: p, runs: runs}
	ev.baselines, _ = baseline.List(p.Dir) // a damaged one is reported with the contracts
	_, captures := deploy.Captures(p)
	faults := []error{captures, ev.checkLabelSets()}
	for _, goal := range p.Goals {
		faults = append(faults, yamlfile.At(ev.checkGoal(goal.Spec), "goals", goal.Name))
		notes = append(notes, ev.smallDatasets(goal.Spec)...)
	}
	for _, round := range p.Rounds {
		faults = append(faults, yamlfile.At(ev.checkRound(round), "rounds", round.File()))
	}
	for _, arm := range p.Arms {
		_, err := p.Membership(arm.Spec)
		if goal, ok := p.Goals.Get(arm.Spec.Goal); ok {
			err = errors.Join(err, yamlfile.At(goal.CheckFormat(arm.Spec.Format), "format"))
		}
		faults = append(faults, yamlfile.At(err, "arms", arm.Name))
	}
	for _, b := range ev.baselines {
		if err := ev.checkClaim(b.Goal, b.Format, ""); err != nil {
			faults = append(faults, &yamlfile.Error{File: b.File(), Err: err})
		}
	}
	return notes, p.Locate(errors.Join(append(faults, ev.checkRuns())...))
}

func (ev *Evaluator) checkGoal(goal *project.Goal) error {
	faults := []error{ev.checkMeasured(goal)}
	if goal.Contract != "" {
		_, err := contract.Locate(goal.Contract, ev.project.Dir)
		faults = append(faults, yamlfile.At(err, "contract"))
	}
	return errors.Join(append(faults, yamlfile.At(ev.checkDirection(goal), "success_criteria", "direction"))...)
}

// checkMeasured refuses a name or a limit that would leave no arm to recommend.
func (ev *Evaluator) checkMeasured(goal *project.Goal) error {
	criteria := append(ev.project.Criteria.Names(), evidence.All, evidence.Expectations)
	measures := slices.Concat(criteria, ev.project.Metrics.Names(), builtInMetrics)
	var faults []error
	// A gate's observations may measure what the project does not.
	if len(goal.Datasets) > 0 {
		faults = append(faults, yamlfile.At(yamlfile.Known("criterion or metric", goal.Success.Measure, measures), "success_criteria", "measure"))
	}
	for i, name := range goal.DatasetNames() {
		faults = append(faults, yamlfile.At(yamlfile.Known("dataset", name, ev.project.Datasets.Names()), "datasets", strconv.Itoa(i)))
	}
	for _, name := range OtherMeasures(goal) {
		path := []string{"axes", name}
		if i := slices.Index(goal.Measures, name); i >= 0 {
			path = []string{"measures", strconv.Itoa(i)}
		}
		faults = append(faults, yamlfile.At(yamlfile.Known("criterion or metric", name, measures), path...))
	}
	for _, axis := range goal.Axes {
		if slices.Contains(criteria, axis.Name) || axis.Name == project.QualityAxis && slices.Contains(criteria, goal.Success.Measure) {
			faults = append(faults, yamlfile.At(axis.Spec.CheckRate(), "axes", axis.Name))
		}
	}
	return errors.Join(faults...)
}

// checkDirection compares a goal's direction with what the project says of its
// measure. It reads no run, so the fault shows before any is paid for.
func (ev *Evaluator) checkDirection(goal *project.Goal) error {
	name, lower := goal.Success.Measure, goal.Success.Direction == project.Lower
	if _, isCriterion := ev.project.Criteria.Get(name); lower && (isCriterion || name == evidence.All || name == evidence.Expectations) {
		return fmt.Errorf("%s is a criterion, whose PASS always means good: write higher", name)
	}
	metric, own := ev.project.Metrics.Get(name)
	switch {
	case !goal.Ranks():
	case own && (metric.Better == "lower") != lower:
		return fmt.Errorf("the project measures %s as better the other way: correct this, or give the metric better: %s", name, goal.Success.Direction)
	case !own && !lower && slices.Contains(builtInMetrics, name):
		return fmt.Errorf("%s is better when lower: write lower", name)
	}
	return nil
}

func (ev *Evaluator) smallDatasets(goal *project.Goal) (notes []string) {
	least := goal.Success.MinItems
	for _, name := range goal.DatasetNames() {
		spec, known := ev.project.Datasets.Get(name)
		if !known || least == 0 {
			continue
		}
		cases := map[evidence.ID]bool{}
		for row, err := range ingest.Items(ev.project.Dir, spec) {
			known = err == nil // a bad file is reported with the arms
			if known {
				cases[row.Item.Case.ID()] = true
			}
			if len(cases) >= least {
				break
			}
		}
		if known && len(cases) < least {
			notes = append(notes, fmt.Sprintf("Dataset %s has %d of the %d items that goal %s asks for, so every arm on it is flagged.", name, len(cases), least, goal.ID))
		}
	}
	return notes
}

func (ev *Evaluator) checkRound(round *project.Round) error {
	goal, err := ev.project.Goal(round.Goal)
	if err != nil {
		return yamlfile.At(err, "goal")
	}
	faults := []error{yamlfile.At(ev.checkDataset(goal, round.Dataset), "dataset")}
	if round.From != "" {
		from, err := ev.project.Round(goal.ID, round.From)
		if err == nil && from.Number() >= round.Number() {
			err = errors.New("a round follows an earlier one")
		}
		faults = append(faults, yamlfile.At(err, "from"))
	}
	if open := ev.project.OpenRound(goal.ID); round.IsOpen() && open != round {
		faults = append(faults, yamlfile.At(fmt.Errorf("%s is open too, and a goal has one open round: close one", open.ID), "status"))
	}
	if made := ev.HalfClosed(round); made != nil {
		next := finishClosing(round, made)
		unfinished := notice.Errorf(notice.InvalidFile, "%s", next.Why).Advise("Finish it with %s", next.Action)
		faults = append(faults, yamlfile.At(unfinished, "status"))
	}
	if round.Baseline != "" && ev.startOf(round) == nil {
		faults = append(faults, yamlfile.At(fmt.Errorf("there is no baseline %q in %s", round.Baseline, baseline.Folder), "baseline"))
	}
	return errors.Join(faults...)
}

// checkClaim checks the goal, format and round that a run or a baseline names.
func (ev *Evaluator) checkClaim(name, format, round string) error {
	if name == "" {
		return nil
	}
	goal, err := ev.project.Goal(name)
	if err == nil && round != "" {
		_, err = ev.project.Round(name, round)
	}
	if err != nil {
		return err
	}
	return goal.CheckFormat(format)
}

// checkRuns reports each fault once for an arm. A run cannot be edited, so a fault
// that running the arm again mends is looked for in the latest runs only.
func (ev *Evaluator) checkRuns() error {
	var faults []error
	seen, latest := map[string]bool{}, store.Latest(ev.runs)
	for _, run := range ev.runs {
		m := run.Manifest
		current := slices.ContainsFunc(latest, func(other store.Run) bool { return other.Row == run.Row })
		if !current {
			m.Format = ""
		}
		err := ev.checkClaim(m.Goal, m.Format, m.Round)
		if policy := ev.project.GoalPolicy; current && m.Goal == "" && policy.Requires(run.Created) {
			err = fmt.Errorf("it was made on %s with no goal, and policy.yaml requires one from %s: give the arm a goal and evaluate it again",
				run.Created.Format(time.DateOnly), policy.RequiredFrom)
		}
		if err != nil && !seen[m.Arm+err.Error()] {
			seen[m.Arm+err.Error()] = true
			faults = append(faults, fmt.Errorf("run %s of %s: %w", run.Name, m.Arm, err))
		}
	}
	return errors.Join(faults...)
}

func (ev *Evaluator) checkLabelSets() error {
	sets, err := dataset.AnswerSets(ev.project.Dir)
	for _, set := range sets {
		fault := set.Check(ev.project.Dir)
		if unknown := yamlfile.Known("dataset", set.Dataset, ev.project.Datasets.Names()); unknown != nil {
			fault = &yamlfile.Error{File: set.File(), Err: unknown}
		}
		err = errors.Join(err, fault)
	}
	return err
}
