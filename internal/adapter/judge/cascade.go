package judge

import (
	"context"
	"errors"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// Cascade asks a cheap judge, and a strong one where the cheap one is unsure.
type Cascade struct {
	Cheap     Spec     `json:"cheap" jsonschema:"The judge asked first. It must give probabilities."`
	Strong    Spec     `json:"strong" jsonschema:"The judge asked when the cheap one is unsure."`
	Threshold *float64 `json:"threshold" jsonschema:"The least confidence, from 0 to 1, at which the cheap verdict is kept."`
}

// Confidence returns the probability that a judge gave to its own answer. It
// is false for an undecided verdict and for one with no probability, which a
// cascade always escalates.
func Confidence(verdict evidence.Verdict) (float64, bool) {
	switch {
	case verdict.Probability == nil || !verdict.Outcome.Decided():
		return 0, false
	case verdict.Outcome == evidence.Pass:
		return *verdict.Probability, true
	}
	return 1 - *verdict.Probability, true
}

func (c *Cascade) validate() error {
	err := errors.Join(yamlfile.At(c.Cheap.Validate(), "cheap"), yamlfile.At(c.Strong.Validate(), "strong"))
	if c.Threshold == nil || !isProbability(*c.Threshold) {
		err = errors.Join(err, yamlfile.At(errors.New("give a threshold from 0 to 1, such as 0.9"), "threshold"))
	}
	return err
}

func (c *Cascade) build(ctx context.Context, b *builder) (*Adapter, error) {
	cheap, err := b.build(ctx, c.Cheap)
	if err != nil {
		return nil, yamlfile.At(err, "cheap")
	}
	if spec := c.Cheap.Resolve(b.env.Named); cheap.Exact || spec.asksModel() && !spec.Logprobs {
		return nil, yamlfile.At(errors.New("this judge gives no probability, so every case would be judged twice: use a model judge with logprobs: true"), "cheap")
	}
	strong, err := b.build(ctx, c.Strong)
	if err != nil {
		return nil, yamlfile.At(err, "strong")
	}
	threshold := *c.Threshold
	a := composite("cascade", threshold, cheap, strong)
	a.decide = func(ctx context.Context, criterion evidence.Criterion, view evidence.View) (evidence.Verdict, error) {
		verdict, err := cheap.Judge(ctx, criterion, view)
		if confidence, ok := Confidence(verdict); err != nil || ok && confidence >= threshold {
			return verdict, err
		}
		return strong.Judge(ctx, criterion, view)
	}
	return a, nil
}
