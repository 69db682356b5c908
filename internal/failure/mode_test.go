package failure_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dataset/ingest"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/failure"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/text/tmpl"
)

const modeFile, findingFile = failure.ModeFolder + "/rudeness.yaml", failure.FindingFolder + "/half.yaml"

func TestOneIncidentIsNotAMode(t *testing.T) {
	s, ctx := newShop(t, config), t.Context()
	id := s.fail(s.failed[0], "rude")
	analysis := s.analysis()
	testenv.Must(analysis.Attach(ctx, "insult", []string{id}))
	d := failure.Definition{Name: "rudeness", Title: "Rude", Codes: []string{"insult"}}
	refused(t, errorOf(analysis.Define(ctx, d)), "definition: this is required")
	d.Definition, d.Contrasts = "The reply insults.", []string{id}
	refused(t, errorOf(analysis.Define(ctx, d)), "not a passing trace")
	d.Contrasts = nil
	equal(t, "contrasts", 3, len(testenv.Must(analysis.Define(ctx, d)).Contrasts))
	refused(t, errorOf(analysis.Confirm(ctx, "rudeness")), "not a pattern")
}

func TestAnEditMakesADraftAndThenAVersion(t *testing.T) {
	s, ctx := newShop(t, config), t.Context()
	s.confirmed()
	refused(t, errorOf(s.analysis().Explain(ctx, "rudeness", failure.RootCause{Claim: "It echoes."})), "evidence: this is required")
	m := testenv.Must(s.analysis().Explain(ctx, "rudeness", failure.RootCause{Claim: "It echoes.", Evidence: []string{"Kind input gives kind output."}}))
	equal(t, "confirmed after a root cause", true, m.Confirmed)

	s.replace(modeFile, "title: Rude\n", "# Ask support.\ntitle: Insulting\n")
	refused(t, errorOf(s.analysis().MakeCriterion(ctx, "rudeness", failure.CriterionOptions{})), "is a draft")
	m = testenv.Must(s.analysis().Confirm(ctx, "rudeness"))
	equal(t, "versions", []any{2, "Rude", true}, []any{m.Version, m.Versions[0].Title, strings.Contains(s.read(modeFile), "# Ask support.")})

	s.replace(modeFile, "codes:", "cods:")
	if err := failure.Check(ctx, s.project()); err == nil || !strings.Contains(err.Error(), `did you mean "codes"`) {
		t.Errorf("a misspelt key gives %v", err)
	}
}

func TestCriterion(t *testing.T) {
	for name, evaluations := range map[string]string{
		"no evaluations": "", "a list": "evaluations:\n  shop: {criteria: [polite]}\n", "a map": "evaluations:\n  shop:\n    criteria: {polite: civil}\n",
	} {
		t.Run(name, func(t *testing.T) {
			s, ctx := newShop(t, config+evaluations), t.Context()
			s.confirmed()
			d := testenv.Must(s.analysis().MakeCriterion(ctx, "rudeness", failure.CriterionOptions{}))
			p := s.project()
			equal(t, "evaluations", []string{"shop"}, p.Evaluations.Names())
			equal(t, "criteria", []string{"polite", "no_rudeness"}, p.Evaluations[0].Spec.Criteria.Names())
			equal(t, "comments", 2, strings.Count(s.read(project.FileName), "# "))

			prompt := s.read(d.Prompt)
			equal(t, "splits of the examples", []int{2, 0}, []int{strings.Count(prompt, " in train"), strings.Count(prompt, " in dev")})
			equal(t, "variables", 0, len(slices.DeleteFunc(testenv.Must(tmpl.Parse(prompt)).Variables(), func(v string) bool {
				return v == "question" || v == "guidance" || v == "material"
			})))
			var labels int
			testenv.Must(0, s.store.Get(ctx, `SELECT COUNT(*) FROM labels`).Scan(&labels))
			equal(t, "labels", 0, labels)

			var want, got []string
			for _, c := range s.failed {
				want = append(want, string(evidence.Canonical(c.Item)))
			}
			for row, err := range ingest.Items(s.dir, testenv.Must(s.analysis().Regression("rudeness")).Datasets[0].Spec) {
				got = append(got, string(evidence.Canonical(testenv.Must(row, err).Item)))
			}
			equal(t, "items of the regression dataset", want, got)
			refused(t, errorOf(s.analysis().MakeCriterion(ctx, "rudeness", failure.CriterionOptions{})), "has the criterion no_rudeness already")
		})
	}
}

func TestACriterionThatDoesNotFitWritesNothing(t *testing.T) {
	s := newShop(t, config)
	s.confirmed()
	refused(t, errorOf(s.analysis().MakeCriterion(t.Context(), "rudeness", failure.CriterionOptions{Model: "ecko"})), `did you mean "echo"`)
	refused(t, errorOf(s.analysis().MakeCriterion(t.Context(), "rudeness", failure.CriterionOptions{Name: "polite"})), "has a criterion polite already")
	equal(t, "project file", config, s.read(project.FileName))
	equal(t, "files", []string{filepath.Join(s.dir, modeFile)}, testenv.Must(filepath.Glob(filepath.Join(s.dir, "data/*/*"))))
}

func TestFinding(t *testing.T) {
	s, ctx := newShop(t, config), t.Context()
	s.confirmed()
	claim := failure.Claim{Name: "half", Mode: "rudeness", Claim: "About half are rude."}
	refused(t, errorOf(s.analysis().Write(ctx, claim)), "has no criterion")
	testenv.Must(s.analysis().MakeCriterion(ctx, "rudeness", failure.CriterionOptions{Judge: "civil"}))
	refused(t, errorOf(s.analysis().Write(ctx, claim)), "has not been applied")
	s.evaluate(s.project())

	// Every reviewed trace failed, and every regression case does: the run says half.
	equal(t, "recurrences", len(s.failed), testenv.Must(s.analysis().Recurrences(ctx, s.evaluate(testenv.Must(s.analysis().Regression("rudeness")))))[0].Failed)
	share := testenv.Must(s.analysis().Write(ctx, claim)).Measurements[0].Prevalence
	if share.Point != 0.5 || share.N != 60 || share.Low < 0.3 || share.Low > 0.4 {
		t.Errorf("the prevalence is %+v", share)
	}
	s.replace(findingFile, "point: 0.5", "point: 0.6")
	refused(t, errorOf(s.analysis().Freeze(ctx, "half")), "no longer give")
	testenv.Must(s.analysis().Write(ctx, claim))
	draft := s.read(findingFile)
	testenv.Must(s.analysis().Freeze(ctx, "half"))
	frozen := s.read(findingFile)
	refused(t, errorOf(s.analysis().Write(ctx, claim)), "was frozen")

	// A store that has not seen the freezing gives an edited finding a digest that fits it.
	other := newShop(t, config)
	other.confirmed()
	testenv.Must(other.analysis().MakeCriterion(ctx, "rudeness", failure.CriterionOptions{Judge: "civil"}))
	other.evaluate(other.project())
	testenv.Must(other.analysis().Write(ctx, failure.Claim{Name: "half", Mode: "rudeness", Claim: "All are rude."}))
	testenv.Must(other.analysis().Freeze(ctx, "half"))

	for what, c := range map[string]struct {
		content string
		want    failure.FindingState
	}{
		"a comment":    {"# Shown to support.\n" + frozen, failure.Frozen},
		"a new claim":  {strings.Replace(frozen, "About half", "All", 1), failure.Altered},
		"a new limit":  {strings.Replace(frozen, "low: 0.3", "low: 0.4", 1), failure.Altered},
		"no seal":      {draft, failure.Altered},
		"a fresh seal": {other.read(findingFile), failure.Altered},
	} {
		testenv.Must(0, os.WriteFile(filepath.Join(s.dir, findingFile), []byte(c.content), 0o600))
		equal(t, what, c.want, testenv.Must(s.analysis().Finding("half")).State)
	}

	testenv.Must(0, os.Remove(filepath.Join(s.dir, findingFile)))
	equal(t, "no file", failure.Removed, testenv.Must(s.analysis().Findings())[0].State)
	refused(t, errorOf(s.analysis().Write(ctx, claim)), "was frozen")

	s.replace(project.FileName, "Other faults do not count.", "Be strict.")
	equal(t, "after the criterion is edited", nil, testenv.Must(s.analysis().Prevalence(ctx, "rudeness", nil))[0].Estimate)
}
