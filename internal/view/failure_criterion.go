package view

import (
	"fmt"

	"github.com/assay-eval/assay/internal/contract"
	"github.com/assay-eval/assay/internal/failure"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/text/disk"
	"github.com/assay-eval/assay/internal/text/prose"
	"github.com/assay-eval/assay/notice"
)

// DraftedJudge says what answers a drafted criterion.
func DraftedJudge(d failure.Drafted) string {
	switch {
	case d.Model != "":
		model := d.Model
		if d.NewModel != nil {
			model = fmt.Sprintf("%s/%s, added to the models as %s", d.NewModel.Provider, d.NewModel.Model, d.Model)
		}
		return fmt.Sprintf("%s, prompted by %s, with %s from train", model, d.Prompt, Plural(d.Examples, "example"))
	case d.Check != nil:
		return "a check, which passes if " + d.Check.Passes()
	case d.Judge != "":
		return d.Judge
	}
	return "none: labels alone will give the rate"
}

// CriterionCautions says what a drafted criterion costs beyond its own files.
func CriterionCautions(d failure.Drafted) (cautions []notice.Notice) {
	if d.LabelsLeft > 0 {
		cautions = append(cautions, notice.New(notice.CriterionReworded, d.Name,
			"The question or guidance of %s changes, which leaves %s with the old wording.", d.Name, Plural(d.LabelsLeft, "label")))
	}
	for _, c := range d.Contracts {
		cautions = append(cautions, disturbedContract(c, "measures a failure mode"))
	}
	return cautions
}

// disturbedContract takes the reason to give for freezing it again.
func disturbedContract(c contract.Disturbed, reason string) notice.Notice {
	if c.Pinned {
		return notice.New(notice.OutOfDate, c.ID, "The contract %s gives its policy as a digest, and will refuse to gate if that is the policy of an evaluation which asks this criterion.", c.ID)
	}
	var steps []string
	if c.Baseline {
		steps = append(steps, "its baseline is judged and promoted again")
	}
	if !c.Frozen {
		return notice.New(notice.OutOfDate, c.ID, "The contract %s will refuse to gate until %s.", c.ID, prose.List(steps))
	}
	return notice.New(notice.OutOfDate, c.ID, "The frozen contract %s will refuse to gate until %s.", c.ID, prose.List(append(steps, "it is frozen again"))).
		Advise("Have the change reviewed, and run %s", notice.ContractFreeze.On(disk.Stem(c.Path)).With(notice.Reason, reason))
}

// CriterionDrafted says what was made from a mode, or would be.
func CriterionDrafted(p *Page, d failure.Drafted) {
	switch {
	case d.DryRun:
		p.Lead("This would write the criterion %s to %s. Nothing has been written.", d.Name, project.FileName)
	case d.Replaces:
		p.Lead("Drafted the criterion %s again in %s.", d.Name, project.FileName)
	default:
		p.Lead("Added the criterion %s to %s. It has no labels: a review's FAIL is not one.", d.Name, project.FileName)
	}
	p.Gap()
	p.Field(Cell{"question", Faint}, keyWidth, d.Question)
	p.Field(Cell{"judge", Faint}, keyWidth, DraftedJudge(d))
	p.Field(Cell{"asked in", Faint}, keyWidth, prose.List(d.Evaluations))
	p.Field(Cell{"regression", Faint}, keyWidth, p.spell("%s in %s, which only %s runs", Plural(d.Cases, "case"), d.Regression, notice.FailuresRegress))
	for _, caution := range CriterionCautions(d) {
		p.Note(Caution, "%s", caution.Spell(p.style.Commands))
	}
	if !d.Judged() {
		p.Note(Caution, "%s", p.spell("The project has no model, so nothing judges it. Give %s a simple check, %s one of the project's judges, or %s a PROVIDER/MODEL.",
			notice.SimpleCheck, notice.JudgeOption, notice.Model))
	}
	if d.DryRun {
		return
	}
	p.Gap()
	p.Text(Faint, "The new files hold text from the cases: read them before you commit. Settle the question before labelling, as an edit starts a new version.")
	steps := []Step{Suggest(notice.Judge.On(), "apply it to the stored runs"), Suggest(notice.FailuresShow.On(d.Mode), "see its prevalence")}
	if !d.Judged() {
		steps = append(steps, Suggest(notice.FailuresCriterion.On(d.Mode).Set(notice.Replace).With(notice.SimpleCheck, "never-says=TEXT"), "judge it by a check"))
	}
	p.Next(steps...)
}
