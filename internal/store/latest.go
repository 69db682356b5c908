package store

import (
	"slices"
)

// Latest keeps the first run of each arm and evaluation from runs that are
// newest first, and returns them oldest first. It leaves out regression runs.
func Latest(runs []Run) []Run {
	seen := map[[2]string]bool{}
	var latest []Run
	for _, run := range runs {
		if key := [2]string{run.Manifest.Arm, run.Manifest.Evaluation}; !seen[key] && !run.Manifest.IsRegression() {
			seen[key] = true
			latest = append(latest, run)
		}
	}
	slices.Reverse(latest)
	return latest
}

// OfArms leaves out the runs of arms that were renamed or removed, unless there are no others.
func OfArms(runs []Run, arms []string) []Run {
	gone := func(run Run) bool { return !run.Manifest.ArmGiven && !slices.Contains(arms, run.Manifest.Arm) }
	if present := slices.DeleteFunc(slices.Clone(runs), gone); len(present) > 0 {
		return present
	}
	return runs
}

// OfEvaluation keeps the runs of an evaluation. With none named, it leaves out the
// runs against a label set, unless there are no others.
func OfEvaluation(runs []Run, evaluation string) []Run {
	if evaluation != "" {
		return slices.DeleteFunc(runs, func(run Run) bool { return run.Manifest.Evaluation != evaluation })
	}
	if usual := slices.DeleteFunc(slices.Clone(runs), func(run Run) bool { return run.Manifest.LabelSet != nil }); len(usual) > 0 {
		return usual
	}
	return runs
}
