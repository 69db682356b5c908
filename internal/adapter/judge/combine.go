package judge

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// negation turns PASS and FAIL round. UNKNOWN and errors stay as they are.
type negation struct{ of *Spec }

func (n negation) validate() error { return n.of.Validate() }

func (n negation) build(ctx context.Context, b *builder) (*Adapter, error) {
	inner, err := b.build(ctx, *n.of)
	if err != nil {
		return nil, err
	}
	a := composite("not", nil, inner)
	a.Name = "not " + inner.Name
	a.decide = func(ctx context.Context, criterion evidence.Criterion, view evidence.View) (evidence.Verdict, error) {
		verdict, err := inner.Judge(negated(ctx), criterion, view)
		if err != nil || !verdict.Outcome.Decided() {
			return verdict, err
		}
		if verdict.Probability != nil {
			verdict.Probability = new(1 - *verdict.Probability)
		}
		switch {
		case verdict.Outcome == evidence.Fail && inner.Exact:
			return pass(), nil
		case verdict.Outcome == evidence.Fail:
			verdict.Outcome = evidence.Pass
		case verdict.Step > 0 && verdict.Reason == "":
			return failAt(verdict.Step, "must not satisfy %s", inner.Name), nil
		default:
			verdict.Outcome = evidence.Fail
			verdict.Reason = strings.TrimSuffix("must not satisfy "+inner.Name+": "+verdict.Reason, ": ")
		}
		return verdict, nil
	}
	return a, nil
}

// junction is "all", which a FAIL decides, or "any", which a PASS decides.
type junction struct {
	key      string
	decisive evidence.Outcome
	of       []Spec
}

func (j junction) validate() error {
	if len(j.of) == 0 {
		return errors.New("the list is empty: give at least one judge")
	}
	var err error
	for i, spec := range j.of {
		err = errors.Join(err, yamlfile.At(spec.Validate(), strconv.Itoa(i)))
	}
	return err
}

func (j junction) build(ctx context.Context, b *builder) (*Adapter, error) {
	parts := make([]*Adapter, len(j.of))
	for i, spec := range j.of {
		var err error
		if parts[i], err = b.build(ctx, spec); err != nil {
			return nil, yamlfile.At(err, strconv.Itoa(i))
		}
	}
	a := composite(j.key, nil, parts...)
	ordered := freeFirst(parts)
	a.decide = func(ctx context.Context, criterion evidence.Criterion, view evidence.View) (evidence.Verdict, error) {
		return combine(ctx, ordered, j.decisive, criterion, view)
	}
	return a, nil
}

// freeFirst orders judges so that a check can save a call.
func freeFirst(parts []*Adapter) []*Adapter {
	price := func(a *Adapter) int {
		if a.free() {
			return 0
		}
		return 1
	}
	return slices.SortedStableFunc(slices.Values(parts), func(a, b *Adapter) int { return cmp.Compare(price(a), price(b)) })
}

// combine asks the parts in turn, in three-valued logic, until one gives the
// decisive outcome. Parts that do not apply are left out.
func combine(ctx context.Context, parts []*Adapter, decisive evidence.Outcome, criterion evidence.Criterion, view evidence.View) (evidence.Verdict, error) {
	combined := evidence.Verdict{Outcome: evidence.NotApplicable}
	var undecided evidence.Verdict
	var reasons []string
	for _, part := range parts {
		verdict, err := part.Judge(ctx, criterion, view)
		if err != nil {
			return evidence.Verdict{}, err
		}
		if len(parts) > 1 {
			verdict.Probability = nil // a part's probability is not that of the whole
		}
		switch {
		case verdict.Outcome == decisive || len(parts) == 1:
			return verdict, nil
		case verdict.Outcome == evidence.Unknown:
			undecided = cmp.Or(undecided, verdict)
		case verdict.Outcome.Decided():
			combined.Outcome = verdict.Outcome
			if verdict.Outcome == evidence.Fail {
				combined.Step = cmp.Or(combined.Step, verdict.Step)
			}
			if verdict.Reason != "" {
				reasons = append(reasons, verdict.Reason)
			}
		}
	}
	combined.Reason = strings.Join(reasons, "; ")
	return cmp.Or(undecided, combined), nil
}
