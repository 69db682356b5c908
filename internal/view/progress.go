package view

import (
	"fmt"

	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/report"
)

// Activity is the word for why a run is not complete.
func Activity(p report.Progress) string {
	if p.Activity == report.InBatch {
		return "in a batch"
	}
	return string(p.Activity)
}

// Finished says how much of a run is done, as in "73 of 120 finished".
func Finished(p report.Progress) string {
	return fmt.Sprintf("%s of %s finished", Count(p.Finished), Count(p.Total))
}

// UnfinishedRemarks says of each run why it is partial, how far it has come and what finishes it.
func UnfinishedRemarks(runs []app.UnfinishedRun) (remarks []Remark) {
	for _, run := range runs {
		remarks = append(remarks, unfinishedRemark(run))
	}
	return remarks
}

func unfinishedRemark(u app.UnfinishedRun) Remark {
	unit := "case"
	if u.Repeated {
		unit = "execution"
	}
	done := fmt.Sprintf("%s of %s finished", Count(u.Finished), Plural(u.Total, unit))
	if waiting := u.Ran - u.Finished; waiting > 0 {
		done += fmt.Sprintf(", and %s run but not judged", Count(waiting))
	}
	say := func(tone Tone, state string) Remark {
		return remarkf(tone, "Run %s of %s %s: %s. Its figures are partial.", u.Run.Name, u.Run.Manifest.Arm, state, done)
	}
	switch u.Activity {
	case report.Running:
		return say(Plain, "is still going")
	case report.WithWorkers:
		return say(Plain, "is queued for workers")
	case report.InBatch:
		return say(Caution, "waits for a provider's batch").advise("Collect it with %s", u.Finish)
	case report.EndedWithErrors:
		return say(Bad, "ended with errors").advise("Try the rest again with %s", u.Finish)
	default:
		return say(Bad, "was interrupted").advise("Finish it with %s", u.Finish)
	}
}
