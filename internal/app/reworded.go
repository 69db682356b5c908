package app

import (
	"context"
	"slices"
	"strconv"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/text/prose"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/stats"
)

// notifyReworded says which of the runs' criteria have left labels with another wording.
// A result stands without the check, so a fault in it is only mentioned.
func (a *App) notifyReworded(ctx context.Context, runs []Run) {
	_, st, err := a.open(ctx)
	checked := map[evidence.Criterion]bool{}
	for _, run := range runs {
		for _, c := range run.Manifest.Criteria {
			if err == nil && !checked[c.Criterion] {
				checked[c.Criterion] = true
				err = a.notifyLabelsLeft(ctx, st.Store, c)
			}
		}
	}
	if err != nil {
		a.notify(notice.New(notice.StoreTrouble, "", "Could not check for labels of earlier wordings: %v", err))
	}
}

// notifyLabelsLeft speaks until the present wording has as many labels as any other, or enough to correct a rate.
func (a *App) notifyLabelsLeft(ctx context.Context, st *store.Store, now evidence.GradedCriterion) error {
	others, err := otherWordings(ctx, st, now.Criterion)
	if err != nil || len(others) == 0 {
		return err
	}
	own, err := st.CountAnswered(ctx, now.Criterion.ID())
	if err != nil || own >= stats.MinLabels {
		return err
	}
	var labelled evidence.Criterion
	most := own
	for _, other := range others {
		count, err := st.CountAnswered(ctx, other.ID())
		if err != nil {
			return err
		}
		if count > most {
			labelled, most = other, count
		}
	}
	if most > own {
		a.notify(rewordedNotice(now, labelled, most))
	}
	return nil
}

// otherWordings returns those of a criterion that the store has seen. A fresh checkout has seen
// none, and its saved labels name theirs only by ID, so shorter guidance is tried against those.
func otherWordings(ctx context.Context, st *store.Store, c evidence.Criterion) ([]evidence.Criterion, error) {
	others, err := st.OtherWordings(ctx, c)
	if err != nil || c.Guidance == "" {
		return others, err
	}
	unknown, err := st.UnknownLabelledCriteria(ctx)
	if err != nil || len(unknown) == 0 {
		return others, err
	}
	for end := range c.Guidance {
		shorter := c
		shorter.Guidance = c.Guidance[:end]
		if slices.Contains(unknown, shorter.ID()) {
			others = append(others, shorter)
		}
	}
	return others, nil
}

func rewordedNotice(now evidence.GradedCriterion, was evidence.Criterion, labels int) notice.Notice {
	const longest = 200
	var edited, restore []string
	if was.Question != now.Criterion.Question {
		edited, restore = append(edited, "question"), append(restore, "put the question back to "+strconv.Quote(prose.Clip(was.Question, longest)))
	}
	switch was.Guidance {
	case now.Criterion.Guidance:
	case "":
		edited, restore = append(edited, "guidance"), append(restore, "take the guidance out")
	default:
		edited, restore = append(edited, "guidance"), append(restore, "put the guidance back to "+strconv.Quote(prose.Clip(was.Guidance, longest)))
	}
	n := notice.New(notice.CriterionReworded, was.Name, "An edit to the %s of %s leaves %s with the old wording, unused by this run.",
		prose.List(edited), was.Name, prose.Plural(labels, "label"))
	n.Arguments = map[string]string{"labels": strconv.Itoa(labels), "question": was.Question, "guidance": was.Guidance}
	keep := "To keep them, " + prose.List(restore) + "."
	if now.Judge != "" && !now.Exact {
		keep += " A model judge takes further rules under instructions:, which leave the criterion and its labels as they are."
	}
	return n.Advise("%s To label the new wording, run %s", keep, notice.LabelsDraw.With(notice.Criterion, was.Name))
}
