package app

import (
	"context"
	"regexp"
	"slices"
	"strconv"

	"github.com/assay-eval/assay/internal/baseline"
	"github.com/assay-eval/assay/internal/report"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/text/prose"
	"github.com/assay-eval/assay/notice"
)

// history is an arm's runs on one evaluation, newest first. A run that was made by judging
// another again takes that one's place, so that judging shifts no name.
type history []Run

// histories holds the history of each arm and evaluation.
type histories map[[2]string]history

func historyKey(run Run) [2]string { return [2]string{run.Manifest.Arm, run.Manifest.Evaluation} }

// historiesOf sorts out runs that are newest first. Those on regression cases are in no history.
func historiesOf(runs []Run) histories {
	all := histories{}
	for _, run := range runs {
		h := all.of(run)
		judgedAgain := len(h) > 0 && sameAnswers(h[len(h)-1], run)
		if !judgedAgain && !run.Manifest.IsRegression() {
			all[historyKey(run)] = append(h, run)
		}
	}
	return all
}

func (all histories) of(run Run) history { return all[historyKey(run)] }

func historyOf(ctx context.Context, st *store.Store, run Run) (history, error) {
	runs, err := st.RunsOf(ctx, run.Manifest.Arm)
	return historiesOf(runs).of(run), err
}

// sameAnswers reports whether two runs are judgings of one run of the application.
func sameAnswers(a, b Run) bool { return a.Created.Equal(b.Created) && a.Behaviour == b.Behaviour }

// placeOf returns the place of a run, or of the one that has taken its place, or else -1.
func (h history) placeOf(run Run) int {
	return slices.IndexFunc(h, func(other Run) bool { return sameAnswers(other, run) })
}

// before returns the run so many steps before another.
func (h history) before(run Run, steps int) (_ Run, found bool) {
	place := h.placeOf(run)
	if place < 0 || steps >= len(h)-place {
		return Run{}, false
	}
	return h[place+steps], true
}

func (h history) nameAt(place int) string {
	if place == 0 {
		return h[0].Manifest.Arm
	}
	return h[0].Manifest.Arm + "~" + strconv.Itoa(place)
}

var stepsBack = regexp.MustCompile(`^(.+)~(\d{0,9})$`)

// cutSteps parts a name such as bot~2. As in git, a ~ with no number is one step.
func cutSteps(name string) (base string, steps int, ok bool) {
	match := stepsBack.FindStringSubmatch(name)
	if match == nil || baseline.IsName(match[1]) {
		return "", 0, false
	}
	steps, err := strconv.Atoi(match[2])
	if err != nil {
		steps = 1
	}
	return match[1], steps, true
}

// runsBefore steps back from each run that a name stands for, in the histories that are long enough.
func (a *App) runsBefore(ctx context.Context, name string, steps int, evaluation string) ([]Run, error) {
	later, err := a.runsPreferring(ctx, name, evaluation)
	if err != nil {
		return nil, err
	}
	_, st, err := a.open(ctx)
	if err != nil {
		return nil, err
	}
	var runs []Run
	most := 0
	for _, run := range later {
		h, err := historyOf(ctx, st.Store, run)
		if err != nil {
			return nil, err
		}
		if earlier, found := h.before(run, steps); found {
			runs = append(runs, earlier)
		}
		most = max(most, len(h)-1-h.placeOf(run))
	}
	if len(runs) == 0 {
		return nil, notice.Errorf(notice.NotFound, "there is no run %s~%d: %s has %s", name, steps, name, prose.Plural(most, "earlier run")).
			Advise("%s lists them", notice.Runs.On(later[0].Manifest.Arm))
	}
	return runs, nil
}

// earlierNames names, by ID, those of some runs that their arm's name does not stand for. One that has been
// judged again has only its ID.
func earlierNames(ctx context.Context, st *store.Store, runs []Run) (map[string]string, error) {
	stored, err := st.Runs(ctx)
	return historiesOf(stored).earlierNames(runs), err
}

func (all histories) earlierNames(runs []Run) map[string]string {
	names := map[string]string{}
	for _, run := range runs {
		h := all.of(run)
		switch place := h.placeOf(run); {
		case place < 0:
		case h[place].Row != run.Row:
			names[run.Name] = run.Name
		case place > 0:
			names[run.Name] = h.nameAt(place)
		}
	}
	return names
}

// EarlierNames names, by ID, each stored run that its arm's name does not stand for, as [Report.Earlier] does.
func (a *App) EarlierNames(ctx context.Context) (map[string]string, error) {
	_, st, err := a.open(ctx)
	if err != nil {
		return nil, err
	}
	runs, err := st.Runs(ctx)
	return historiesOf(runs).earlierNames(runs), err
}

// addHistory gives the summaries of some runs their names, and their changes from the run before.
// A run that finishes another has the changes that the two made together.
func addHistory(ctx context.Context, st *store.Store, runs []Run, summaries []report.RunSummary) error {
	stored, err := st.Runs(ctx)
	if err != nil {
		return err
	}
	all := historiesOf(stored)
	for i, run := range runs {
		h := all.of(run)
		place := h.placeOf(run)
		if place < 0 || h[place].Row != run.Row {
			continue
		}
		summaries[i].Name = h.nameAt(place)
		if place+1 == len(h) {
			continue
		}
		previous := h[place+1]
		if h.finishesPrevious(place) {
			previous = h[h.previousOf(place)]
		}
		summaries[i].Previous, summaries[i].Changes = previous.Name, report.Changes(previous, run)
	}
	return nil
}
