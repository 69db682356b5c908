package project

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/assay-eval/assay/internal/text/disk"
	"github.com/assay-eval/assay/internal/text/yamlfile"
	"github.com/assay-eval/assay/notice"
)

// The folders of goals, and of a folder of rounds for each goal.
const (
	GoalsFolder  = "data/goals"
	RoundsFolder = "data/rounds"
)

// GoalPolicy is policy.yaml in the folder of goals.
type GoalPolicy struct {
	RequiredFrom string `json:"required_from,omitempty" typed:"day" jsonschema:"Every run made from this day on, as YYYY-MM-DD in UTC, must name a goal."`
}

// Requires reports whether a run made at a time must name a goal.
func (p GoalPolicy) Requires(at time.Time) bool {
	return p.RequiredFrom != "" && at.UTC().Format(time.DateOnly) >= p.RequiredFrom
}

// readGoals reads the goals, their policy and their rounds, and checks each file
// by itself. What they name elsewhere is checked where it is used, so that an arm
// may name a round that is about to be opened.
func (p *Project) readGoals() error {
	paths, err := yamlfile.List(p.Path(GoalsFolder))
	faults := []error{err}
	for _, path := range paths {
		if strings.EqualFold(disk.Stem(path), "policy") {
			doc, err := yamlfile.Load(path, &p.GoalPolicy)
			if err == nil {
				err = doc.Locate(yamlfile.At(checkDay(p.GoalPolicy.RequiredFrom), "required_from"))
			}
			faults = append(faults, err)
			continue
		}
		goal := new(Goal)
		doc, err := yamlfile.Load(path, goal)
		if err == nil {
			err = doc.Locate(goal.complete(disk.Stem(path)))
		}
		p.Goals, faults = append(p.Goals, Entry[*Goal]{disk.Stem(path), goal}), append(faults, err)
		p.origins[entryKey{"goals", goal.ID}] = origin{doc: doc}
	}
	return errors.Join(append(faults, p.readRounds())...)
}

func (p *Project) readRounds() error {
	folders, err := os.ReadDir(p.Path(RoundsFolder))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	faults := []error{err}
	strays, err := yamlfile.List(p.Path(RoundsFolder))
	faults = append(faults, err)
	for _, path := range strays {
		name := filepath.Base(path)
		faults = append(faults, &yamlfile.Error{File: RoundsFolder + "/" + name, Err: fmt.Errorf("a round is kept in its goal's folder: move it to %s/GOAL/%s", RoundsFolder, name)})
	}
	for _, folder := range folders {
		if !folder.IsDir() {
			continue
		}
		paths, err := yamlfile.List(filepath.Join(p.Path(RoundsFolder), folder.Name()))
		faults = append(faults, err)
		for _, path := range paths {
			round := new(Round)
			doc, err := yamlfile.Load(path, round)
			if err == nil {
				err = doc.Locate(round.validate(folder.Name(), disk.Stem(path)))
			}
			round.extension = filepath.Ext(path)
			p.Rounds, faults = append(p.Rounds, round), append(faults, err)
			p.origins[entryKey{"rounds", round.File()}] = origin{doc: doc}
		}
	}
	slices.SortStableFunc(p.Rounds, func(a, b *Round) int { return a.Number() - b.Number() })
	return errors.Join(faults...)
}

// Goal returns the goal with a name.
func (p *Project) Goal(name string) (*Goal, error) {
	if goal, ok := p.Goals.Get(name); ok {
		return goal, nil
	}
	if len(p.Goals) == 0 {
		return nil, fmt.Errorf("there is no goal named %q: describe it in %s/%s.yaml", name, GoalsFolder, name)
	}
	return nil, fmt.Errorf("there is no goal named %q in %s%s", name, GoalsFolder, yamlfile.Choices(name, p.Goals.Names()))
}

// RoundsOf returns a goal's rounds, oldest first.
func (p *Project) RoundsOf(goal string) []*Round {
	return slices.DeleteFunc(slices.Clone(p.Rounds), func(r *Round) bool { return r.Goal != goal })
}

// Round returns one of a goal's rounds.
func (p *Project) Round(goal, name string) (*Round, error) {
	var names []string
	for _, round := range p.RoundsOf(goal) {
		if round.ID == name {
			return round, nil
		}
		names = append(names, round.ID)
	}
	return nil, notice.Errorf(notice.NotFound, "goal %s has no round %q%s", goal, name, yamlfile.Choices(name, names)).
		Advise("%s opens one", notice.RoundOpen)
}

// OpenRound returns the round of a goal that is open, or nil.
func (p *Project) OpenRound(goal string) *Round {
	for _, round := range slices.Backward(p.RoundsOf(goal)) {
		if round.IsOpen() {
			return round
		}
	}
	return nil
}

// Membership returns the round that an arm names, or nil. It refuses an arm
// whose goal or round does not exist, or whose round is on another dataset.
func (p *Project) Membership(arm Arm) (*Round, error) {
	switch {
	case arm.Goal == "" && arm.Round != "":
		return nil, yamlfile.At(errors.New("a round belongs to a goal: add goal beside it"), "round")
	case arm.Goal == "":
		return nil, nil
	}
	if _, err := p.Goal(arm.Goal); err != nil || arm.Round == "" {
		return nil, yamlfile.At(err, "goal")
	}
	round, err := p.Round(arm.Goal, arm.Round)
	if err == nil && arm.Dataset != "" && arm.Dataset != round.Dataset {
		err = fmt.Errorf("round %s is on the dataset %s, and this arm is on %s", round.ID, round.Dataset, arm.Dataset)
	}
	return round, yamlfile.At(err, "round")
}
