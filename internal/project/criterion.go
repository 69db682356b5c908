package project

import (
	"errors"
	"strings"

	"github.com/assay-eval/assay/internal/adapter/judge"
	"github.com/assay-eval/assay/internal/text/tmpl"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// Criterion is a yes/no question, and the judge that answers it.
type Criterion struct {
	Question string     `json:"question,omitempty" jsonschema:"What judges and labellers are asked. Yes must mean good. An edit starts a new version, with no labels."`
	Guidance string     `json:"guidance,omitempty" jsonschema:"How to decide hard cases, for judges and labellers alike."`
	When     string     `json:"when,omitempty" jsonschema:"An expression. Where it is false, the criterion does not apply."`
	Judge    judge.Spec `json:"judge,omitzero" jsonschema:"A judge's name, or a judge. With none, labels alone give the rate."`
}

func (p *Project) checkCriterion(criterion Criterion) error {
	return errors.Join(
		yamlfile.At(tmpl.RefuseJinjaAboutCase(criterion.Question), "question"),
		yamlfile.At(tmpl.RefuseJinjaAboutCase(criterion.Guidance), "guidance"),
		yamlfile.At(checkWhen(criterion.When), "when"),
		yamlfile.At(p.checkJudgeOf(criterion), "judge"),
	)
}

func (p *Project) checkJudgeOf(criterion Criterion) error {
	if criterion.Judge.IsZero() {
		return nil
	}
	err := p.checkJudge(criterion.Judge)
	if strings.TrimSpace(criterion.Question) == "" && p.asksQuestion(criterion.Judge, map[string]bool{}) {
		err = errors.Join(err, errors.New("a model judge needs something to answer: give the criterion a question"))
	}
	return err
}

func checkWhen(source string) error {
	if source == "" {
		return nil
	}
	when, err := tmpl.CompileViewExpr(source)
	if err != nil {
		return err
	}
	if applies, constant := when.Constant(); constant && !applies {
		return errors.New("this is never true, so the criterion would never be judged: correct it, or remove the criterion")
	}
	_, err = tmpl.Needs(when.Variables())
	return err
}
