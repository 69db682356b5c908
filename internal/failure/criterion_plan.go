package failure

import (
	"cmp"
	"context"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/judge"
	"github.com/assay-eval/assay/internal/contract"
	"github.com/assay-eval/assay/internal/model"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/text/yamlfile"
	"github.com/assay-eval/assay/notice"
)

// CriterionOptions adjust [Analysis.MakeCriterion]. Every one has a default.
type CriterionOptions struct {
	Name, Question string
	// At most one of these four says what answers the criterion. Model is asked by a drafted
	// judge: it is one of the project's, or PROVIDER/MODEL to add one. Judge names one of the project's.
	Model, Judge string
	Check        *SimpleCheck
	LabelsAlone  bool
	// Replace drafts again over a criterion, and files, that the mode already has.
	Replace bool
	// DryRun writes nothing.
	DryRun bool
}

// Drafted is what [Analysis.MakeCriterion] wrote, or would write.
type Drafted struct {
	Mode string `json:"mode"`
	ModeCriterion
	Question string `json:"question"`
	// Model, Judge and Check are all empty if labels alone will answer the criterion.
	Model string       `json:"model"`
	Judge string       `json:"judge"`
	Check *SimpleCheck `json:"check,omitzero"`
	// NewModel is the record that is added under the name Model.
	NewModel *NewModel `json:"new_model,omitzero"`
	// Examples counts the train traces in the prompt, and Cases the regression dataset's.
	Examples int `json:"examples"`
	Cases    int `json:"cases"`
	// Replaces is true if the project has the criterion already. LabelsLeft counts the labels
	// that then stay with its present wording.
	Replaces   bool `json:"replaces"`
	LabelsLeft int  `json:"labels_left"`
	// Evaluations ask the criterion, and Contracts refuse to gate until they are seen to.
	Evaluations []string             `json:"evaluations"`
	Contracts   []contract.Disturbed `json:"contracts"`
	DryRun      bool                 `json:"dry_run,omitzero"`

	guidance string
	judge    judge.Spec
}

// NewModel is a model's record with its defaults.
type NewModel struct {
	Provider string `json:"provider"`
	Model    string `json:"model"`
}

// Judged is false if labels alone will answer the criterion.
func (d Drafted) Judged() bool { return !d.judge.IsZero() }

// Question is the one that the mode's criterion asks by default.
func (m *Mode) Question() string { return `Is the trace free of the failure "` + m.Title + `"?` }

// CriterionName is the name that the mode's criterion has, or would have by default.
func (m *Mode) CriterionName() string {
	if m.Criterion != nil {
		return m.Criterion.Name
	}
	return "no_" + strings.ReplaceAll(slug(m.Name), "-", "_")
}

func guidance(m *Mode) string {
	return "The failure: " + m.Definition + "\nAnswer no only if the trace shows this failure. Other faults do not count."
}

func (a *Analysis) planCriterion(ctx context.Context, m *Mode, list []*Incident, o CriterionOptions) (d Drafted, err error) {
	p, own := a.project, ""
	if m.Criterion != nil {
		own = m.Criterion.Name
	}
	d = Drafted{Mode: m.Name, Question: cmp.Or(tidy(o.Question), m.Question()), DryRun: o.DryRun, guidance: guidance(m)}
	d.Name = cmp.Or(strings.TrimSpace(o.Name), m.CriterionName())
	d.FromVersion, d.Regression = m.Version, RegressionFolder+"/"+m.Name+".jsonl"
	_, d.Replaces = p.Criteria.Get(d.Name)
	switch {
	case !m.Confirmed:
		return d, notice.Errorf(notice.Refused, "%s is a draft", m.Name).Advise("read it, and then run %s", notice.FailuresConfirm.On(m.Name))
	case own != "" && !o.Replace:
		return d, notice.Errorf(notice.Exists, "%s has the criterion %s already", m.Name, own).
			Advise("edit it in %s, or draft it again with %s", project.FileName, notice.Replace)
	case d.Replaces && d.Name != own:
		return d, notice.Errorf(notice.Exists, "%s has a criterion %s already", project.FileName, d.Name).Advise("choose another name with %s", notice.Name)
	case len(list) == 0:
		return d, notice.Errorf(notice.Refused, "this store has none of the incidents of %s", m.Name).
			Advise("run %s, or do this where they were reviewed", notice.Eval)
	}
	if err := a.chooseJudge(&d, o); err != nil {
		return d, err
	}
	for _, path := range []string{d.Regression, d.Prompt} {
		if _, err := os.Stat(p.Path(path)); err == nil && path != "" && !o.Replace {
			return d, notice.Errorf(notice.Exists, "%s is there already", path).Advise("move it, or write over it with %s", notice.Replace)
		}
	}
	run, _ := a.run(list[0].Run)
	d.Evaluation = run.Manifest.Evaluation
	return d, a.foresee(ctx, &d)
}

// chooseJudge sets what answers the criterion.
func (a *Analysis) chooseJudge(d *Drafted, o CriterionOptions) (err error) {
	given := slices.DeleteFunc([]bool{o.Model != "", o.Judge != "", o.Check != nil, o.LabelsAlone}, func(set bool) bool { return !set })
	switch {
	case len(given) > 1:
		return notice.Errorf(notice.InvalidRequest, "give a model for a drafted judge, a judge of your own or a check, and only one of them")
	case o.LabelsAlone:
		return nil
	case o.Judge != "":
		d.Judge, d.judge = o.Judge, judge.Spec{Name: o.Judge}
	case o.Check != nil:
		d.Check = &SimpleCheck{o.Check.Kind, strings.TrimSpace(o.Check.Text)}
		kind, err := d.Check.kind()
		if err != nil {
			return err
		}
		d.judge.Inline = kind.build(d.Check.Text)
	default:
		if d.Model, d.NewModel, err = a.chooseModel(strings.TrimSpace(o.Model)); err != nil || d.Model == "" {
			return err
		}
		d.Prompt = ModeFolder + "/" + d.Mode + ".prompt.txt"
		d.judge.ModelSpec = judge.ModelSpec{Model: d.Model, TemplateFile: d.Prompt}
	}
	if err := a.checkJudge(d); err != nil {
		return notice.Errorf(notice.InvalidRequest, "that cannot judge the criterion: %w", err)
	}
	return nil
}

// chooseModel returns no name if none was asked for and the project has no model.
func (a *Analysis) chooseModel(asked string) (name string, added *NewModel, _ error) {
	models := a.project.Models
	names := slices.Sorted(maps.Keys(models))
	name = cmp.Or(asked, a.project.DefaultModel)
	provider, id, qualified := strings.Cut(name, "/")
	switch {
	case qualified && !slices.Contains(names, name):
		name = "grader"
		for slices.Contains(names, name) {
			name += "_new"
		}
		return name, &NewModel{provider, id}, nil
	case name == "" && len(names) == 1:
		return names[0], nil, nil
	case name == "" && len(names) > 1:
		return "", nil, notice.Errorf(notice.Ambiguous, "the project has several models").
			Advise("say which model is to judge, with %s%s", notice.Model, yamlfile.Choices("", names))
	}
	return name, nil, nil
}

func (a *Analysis) checkJudge(d *Drafted) error {
	if d.NewModel != nil {
		return model.Spec{Provider: d.NewModel.Provider, Model: d.NewModel.Model}.Validate()
	}
	return a.project.CheckJudge(d.judge)
}

// foresee adds what the criterion does to the rest of the project.
func (a *Analysis) foresee(ctx context.Context, d *Drafted) (err error) {
	for _, e := range a.project.Evaluations {
		_, asks := e.Spec.Criteria.Get(d.Name)
		if asks || e.Spec.AsksAll || e.Name == d.Evaluation {
			d.Evaluations = append(d.Evaluations, e.Name)
		}
	}
	if d.Contracts, err = contract.DisturbedBy(a.project, d.Evaluations); err != nil {
		return err
	}
	present, _ := a.project.Criteria.Get(d.Name)
	if d.Replaces && (present.Question != d.Question || present.Guidance != d.guidance) {
		d.LabelsLeft, err = a.store.CountAnswered(ctx, evidence.Criterion{Name: d.Name, Question: present.Question, Guidance: present.Guidance}.ID())
	}
	return err
}
