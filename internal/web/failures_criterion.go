package web

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/failure"
	"github.com/assay-eval/assay/internal/view"
	"github.com/assay-eval/assay/notice"
)

// criterionForm is what was chosen for a mode's criterion.
type criterionForm struct {
	Name, Question string
	// By says which of the fields below counts: model, new-model, judge, check or labels.
	By                     string
	Model, NewModel, Judge string
	Check                  failure.SimpleCheck
	// Replace is true if the form was drawn for a mode that had a criterion.
	Replace bool
}

func (r *request) criterionForm() criterionForm {
	return criterionForm{
		Name: r.FormValue("name"), Question: r.FormValue("question"), By: r.FormValue("by"), Replace: r.FormValue("replace") != "",
		Model: r.FormValue("model"), NewModel: r.FormValue("new-model"), Judge: r.FormValue("judge"),
		Check: failure.SimpleCheck{Kind: r.FormValue("check"), Text: r.FormValue("text")},
	}
}

func (f criterionForm) options() (failure.CriterionOptions, error) {
	o := failure.CriterionOptions{Name: f.Name, Question: f.Question, Replace: f.Replace}
	switch {
	case strings.TrimSpace(f.Question) == "":
		return o, notice.Errorf(notice.InvalidRequest, "the criterion needs a question")
	case f.By == "model" && f.Model != "":
		o.Model = f.Model
	case f.By == "new-model" && strings.Contains(f.NewModel, "/"):
		o.Model = f.NewModel
	case f.By == "new-model":
		return o, notice.Errorf(notice.InvalidRequest, "write the provider, a slash and its name for the model, as in openai/gpt-4o-mini")
	case f.By == "judge" && f.Judge != "":
		o.Judge = f.Judge
	case f.By == "check":
		o.Check = &f.Check
	case f.By == "labels":
		o.LabelsAlone = true
	default:
		return o, notice.Errorf(notice.InvalidRequest, "choose what is to answer the question")
	}
	return o, nil
}

// criterionPage asks how a mode is to be measured, and then says what that will change.
type criterionPage struct {
	criterionForm
	Mode           *failure.Mode
	Models, Judges []string
	Checks         []failure.CheckKind
	// Problem is what is wrong with the choice.
	Problem error

	// Draft is nil until a choice has been made. Fields send it again, and Back leads to the form.
	Draft    *failure.Drafted
	Cautions []notice.Notice
	Fields   url.Values
	Back     string
}

func modeCrumbs(m *failure.Mode) []anchor {
	return append(slices.Clone(failuresCrumb), anchor{Title: m.Title, Path: link("failures", "modes", m.Name)})
}

func loadCriterion(r *request) (content, error) {
	m, err := r.app.FailureMode(r.ctx, r.PathValue("mode"), nil)
	if err != nil {
		return content{}, err
	}
	p := criterionPage{
		criterionForm: r.criterionForm(), Mode: m.Mode, Checks: failure.CheckKinds,
		Models: slices.Sorted(maps.Keys(r.project.Models)), Judges: slices.Sorted(maps.Keys(r.project.Judges)),
	}
	switch {
	case p.By == "":
		p.criterionForm = r.firstCriterionForm(m.Mode)
	case r.FormValue("back") == "":
		p.Problem = p.draft(r)
	}
	return content{
		Title: "Make the criterion", Crumbs: modeCrumbs(m.Mode), Data: p,
		Command: commandOf(notice.FailuresCriterion.On(m.Name).Set(notice.DryRun)),
	}, nil
}

// firstCriterionForm keeps the question of a criterion that is there, since its labels depend on it.
func (r *request) firstCriterionForm(m *failure.Mode) criterionForm {
	f := criterionForm{Name: m.CriterionName(), Question: m.Question(), By: "check", Model: r.project.DefaultModel, Replace: m.Criterion != nil}
	if len(r.project.Models) > 0 {
		f.By = "model"
	}
	if present, _ := r.project.Criteria.Get(f.Name); f.Replace {
		f.Question = cmp.Or(present.Question, f.Question)
	}
	return f
}

func (p *criterionPage) draft(r *request) error {
	options, err := p.options()
	if err != nil {
		return err
	}
	options.DryRun = true
	draft, err := r.app.MakeCriterion(r.ctx, p.Mode.Name, options)
	if err != nil {
		return err
	}
	p.Draft, p.Cautions, p.Fields, p.Back = &draft, view.CriterionCautions(draft), r.URL.Query(), r.changed("back", "1")
	return nil
}

func makeCriterion(r *request) (any, error) {
	options, err := r.criterionForm().options()
	if err != nil {
		return nil, err
	}
	draft, err := r.app.MakeCriterion(r.ctx, r.PathValue("mode"), options)
	return redirect(link("failures", "modes", draft.Mode, "apply")), err
}

// applyPage says what it takes to judge the stored runs.
type applyPage struct {
	Mode *failure.Mode
	app.Forecast
	// Problem keeps the runs from being judged.
	Problem error
}

var judgeStoredRuns = app.EvaluateRequest{Stage: app.JudgeOnly}

func loadApply(r *request) (content, error) {
	m, err := r.app.FailureMode(r.ctx, r.PathValue("mode"), nil)
	if err != nil {
		return content{}, err
	}
	if m.Criterion == nil {
		return content{}, notFound("%s has no criterion yet", m.Name)
	}
	p := applyPage{Mode: m.Mode}
	if !r.Shared { // a forecast may start the project's functions
		var dry app.DryRun
		dry, p.Problem = r.app.ForecastEvaluation(r.ctx, judgeStoredRuns)
		p.Forecast = dry.Forecast
	}
	return content{Title: "Apply the criterion", Crumbs: modeCrumbs(m.Mode), Command: commandOf(notice.Judge.On()), Data: p}, nil
}

// applyCriterion is the one action that may spend money, which its page has said.
func applyCriterion(r *request) (any, error) {
	if r.problem != nil { // the forecast was not of the project as it now is
		return nil, r.problem
	}
	_, err := r.app.Evaluate(r.ctx, judgeStoredRuns)
	return redirect(link("failures", "modes", r.PathValue("mode"))), err
}
