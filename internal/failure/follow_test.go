package failure_test

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/failure"
	"github.com/assay-eval/assay/internal/project"
)

// twoCodes gives two incidents each to "insult" and "curt", and defines a mode of the first.
func (s *shop) twoCodes() {
	var ids []string
	for _, c := range s.failed[:4] {
		ids = append(ids, s.fail(c, "rude"))
	}
	analysis, ctx := s.analysis(), s.t.Context()
	testenv.Must(analysis.Attach(ctx, "insult", ids[:2]))
	testenv.Must(analysis.Attach(ctx, "curt", ids[2:]))
	testenv.Must(analysis.Define(ctx, failure.Definition{Name: "rudeness", Title: "Rude", Definition: "The reply insults.", Codes: []string{"insult"}}))
}

func (s *shop) mode() *failure.Mode { return testenv.Must(s.analysis().Mode("rudeness")) }

func TestOnlyAMergeThatAddsIncidentsMakesADraft(t *testing.T) {
	for _, c := range []struct {
		from, into string
		confirmed  bool
	}{{"curt", "insult", false}, {"insult", "curt", false}, {"insult", "slur", true}, {"curt", "terse", true}} {
		s, ctx := newShop(t, config), t.Context()
		s.twoCodes()
		testenv.Must(s.analysis().Confirm(ctx, "rudeness"))
		plan := testenv.Must(s.analysis().PlanMerge(c.from, c.into))
		testenv.Must(s.analysis().Merge(ctx, c.from, c.into))
		equal(t, c.from+" into "+c.into, []bool{c.confirmed, c.confirmed}, []bool{len(plan.Drafts) == 0, s.mode().Confirmed})
		equal(t, "confirmed again", true, testenv.Must(s.analysis().Confirm(ctx, "rudeness")).Confirmed)
	}
}

func TestAConfirmedModeOutlivesAnUpgradeAndAnEmptyStore(t *testing.T) {
	s, ctx := newShop(t, config), t.Context()
	s.twoCodes()
	testenv.Must(s.analysis().Merge(ctx, "curt", "insult"))
	testenv.Must(s.analysis().Confirm(ctx, "rudeness"))

	other := newShop(t, config)
	testenv.WriteFiles(t, other.dir, map[string]string{modeFile: s.read(modeFile)})
	equal(t, "in another store", []any{true, 2}, []any{other.mode().Confirmed, len(other.mode().Examples)})

	s.replace(modeFile, regexp.MustCompile(` +groups:[^\x00]*`).FindString(s.read(modeFile)), "")
	equal(t, "as the first release wrote it", true, s.mode().Confirmed)
	s.replace(modeFile, time.Now().Format(time.DateOnly), "2020-01-01")
	equal(t, "confirmed before the merge", false, s.mode().Confirmed)
}

func TestADraftGainsItsSecondExample(t *testing.T) {
	s, ctx := newShop(t, config), t.Context()
	first, second := s.fail(s.failed[0], "rude"), s.fail(s.failed[1], "rude")
	testenv.Must(s.analysis().Attach(ctx, "insult", []string{first}))
	testenv.Must(s.analysis().Define(ctx, failure.Definition{Name: "rudeness", Title: "Rude", Definition: "It insults.", Codes: []string{"insult"}}))
	testenv.Must(s.analysis().Attach(ctx, "insult", []string{second}))
	equal(t, "confirmed", true, testenv.Must(s.analysis().Confirm(ctx, "rudeness")).Confirmed)
	equal(t, "in the file", true, strings.Contains(s.read(modeFile), second))
}

func TestEveryWayToJudgeACriterionFitsTheProject(t *testing.T) {
	s, ctx := newShop(t, config), t.Context()
	s.confirmed()
	testenv.Must(s.analysis().MakeCriterion(ctx, "rudeness", failure.CriterionOptions{Model: "openai/small", DryRun: true}))
	equal(t, "after a dry run", config, s.read(project.FileName))
	for _, kind := range failure.CheckKinds {
		testenv.Must(s.analysis().MakeCriterion(ctx, "rudeness", failure.CriterionOptions{Check: &failure.SimpleCheck{Kind: kind.Name, Text: "rude"}, Replace: true}))
	}

	// The text is looked for as it is, though it looks like a template.
	number := strings.TrimPrefix(s.failed[0].Item.Name, "c")
	testenv.Must(s.analysis().MakeCriterion(ctx, "rudeness", failure.CriterionOptions{Check: &failure.SimpleCheck{Kind: "never-says", Text: "{{" + number + "}}"}, Replace: true}))
	s.evaluate(s.project())
	equal(t, "traces that fail", 1, int(testenv.Must(s.analysis().Prevalence(ctx, "rudeness", nil))[0].Estimate.Point*60+0.5))

	refused(t, errorOf(s.analysis().MakeCriterion(ctx, "rudeness", failure.CriterionOptions{Model: "opnai/small", Replace: true})), "openai")
	testenv.Must(s.analysis().MakeCriterion(ctx, "rudeness", failure.CriterionOptions{Model: "openai/small", Replace: true}))
	equal(t, "the added model", "small", s.project().Models["grader"].Model)
	testenv.Must(s.analysis().MakeCriterion(ctx, "rudeness", failure.CriterionOptions{LabelsAlone: true, Replace: true}))
	criterion, _ := s.project().Criteria.Get("no_rudeness")
	equal(t, "no judge is left", true, criterion.Judge.IsZero())
}
