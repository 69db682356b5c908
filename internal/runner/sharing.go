package runner

import (
	"fmt"

	"github.com/assay-eval/assay/internal/adapter/subprocess"
	"github.com/assay-eval/assay/internal/text/prose"
	"github.com/assay-eval/assay/notice"
)

// noteSharing says what went wrong in the target's processes, or what sharing would have saved.
func (j *Job) noteSharing() {
	if j.target == nil {
		return
	}
	census := j.target.Census()
	events := census.Sharing
	if events.Lost > 0 {
		j.note(fmt.Sprintf("%s lost a shared process (%d in all): %s.", census.Address, events.Lost, events.LastLoss))
	}
	if events.Stopped != "" {
		j.note(fmt.Sprintf("The cases of %s stopped sharing a process, because %s. Change that, or take shared off the arm.", census.Address, events.Stopped))
	}
	if events.Disturbed > 0 {
		j.note(fmt.Sprintf("%s in a shared process had to start again alone, so an action may have been done twice. Only the second try counts.",
			prose.Plural(events.Disturbed, "case")))
	}
	if left := census.Leftovers; left.Disturbed > 0 {
		j.note(fmt.Sprintf("%s leaves work running after it has answered: %s. So %s had to start again, and may have done an action twice, "+
			"and each later one got a new process, which is slower. Finish such work before answering, or start a lasting worker on import.",
			census.Address, left.Reason, prose.Plural(left.Disturbed, "case")))
	}
	if events.Grown > 0 {
		j.note(fmt.Sprintf("%s kept its shared process blocked or busy, so up to %d were used. Its latencies may include waiting for other cases.", census.Address, events.Grown))
	}
	j.suggestSharing(census.Unshared)
}

func (j *Job) suggestSharing(used subprocess.Footprint) {
	const fewestWorthSaying = 4
	notify, arm := j.runner.options.Notify, j.Run.Manifest.Arm
	if notify == nil || used.Processes < fewestWorthSaying {
		return
	}
	saved := prose.Count(used.Processes-1) + " of its " + prose.Count(used.Processes) + " processes"
	if mebibytes := used.Bytes >> 20; mebibytes > 0 {
		saved += ", which held " + prose.Count(mebibytes) + " MiB in all"
	}
	notify(notice.New(notice.CouldShare, arm, "If %s keeps nothing of a case in global variables, shared: true would have saved %s.", arm, saved))
}
