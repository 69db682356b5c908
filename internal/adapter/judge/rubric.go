package judge

import (
	"context"
	"errors"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model"
	"github.com/assay-eval/assay/internal/text/tmpl"
)

// rubric asks the default model about a requirement of its own, whatever the
// criterion, so that an equal rubric on an equal output is judged once.
type rubric struct{ text *string }

const rubricQuestion = "Does what the application did meet this requirement? "

func (r rubric) validate() error {
	if strings.TrimSpace(*r.text) == "" {
		return errors.New("the rubric is empty: say in words what a good answer does")
	}
	if err := tmpl.RefuseJinja(*r.text); err != nil {
		return err
	}
	_, err := newOperand(evidence.Text(*r.text))
	return err
}

func (r rubric) build(_ context.Context, b *builder) (*Adapter, error) {
	text, err := newOperand(evidence.Text(*r.text))
	if err != nil {
		return nil, err
	}
	asker, err := b.briefedAsker("", model.Request{}, verdictBriefing, "")
	if err != nil {
		return nil, err
	}
	asker.questionVaries = b.expected != nil || tmpl.Parts(text.needs) != 0
	model := askingQuestion(asker, nil, "")
	model.cacheID = model.ID
	question := func(criterion evidence.Criterion, view evidence.View) (evidence.Criterion, error) {
		requirement, err := text.value(view)
		if err == nil && isBlank(requirement) {
			err = errors.New("the rubric is empty for this item")
		}
		return evidence.Criterion{Name: "rubric", Question: rubricQuestion + requirement.String(), Guidance: criterion.Guidance}, err
	}
	a := composite("rubric", rubricQuestion+*r.text, model)
	a.ownText = asker.authored(evidence.Hash("own rubric", *r.text))
	a.Name, a.needs = "rubric "+quote(*r.text), a.needs.Union(text.needs)
	a.decide = func(ctx context.Context, criterion evidence.Criterion, view evidence.View) (evidence.Verdict, error) {
		criterion, err := question(criterion, view)
		if err != nil {
			return unknown("%v", err), nil
		}
		return model.Judge(ctx, criterion, view)
	}
	a.forecast = func(ctx context.Context, criterion evidence.Criterion, view evidence.View) evidence.Usage {
		criterion, err := question(criterion, view)
		if err != nil {
			return evidence.Usage{}
		}
		return model.Forecast(ctx, criterion, view)
	}
	return a, nil
}
