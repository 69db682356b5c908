package judge

import (
	"context"
	"slices"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/text/secret"
)

// Secrets are scrubbed from a trace before it is judged. This file sees that no
// judge passes an answer because of that.

// sight says what a judge makes of a trace from which a secret was scrubbed.
type sight int

const (
	// sightScrubbed is that of models and of code, which are never given a secret,
	// and of combinations, which leave the matter to their parts.
	sightScrubbed sight = iota
	// sightOriginal is that of checks and of unredacted code. They judge the original
	// text if it can be restored.
	sightOriginal
	// sightSearch is sightOriginal for a check whose PASS rests on text that is there.
	sightSearch
	// sightLeaks is that of no_leak, for which any secret is a leak.
	sightLeaks
)

// sightOf returns the sight of a judge that was built from a spec.
func sightOf(spec Spec, k kind, a *Adapter) sight {
	switch k.(type) {
	case named:
		return a.sight
	case noLeak:
		return sightLeaks
	case contains, affix:
		return sightSearch
	}
	if spec.Unredacted || a.Exact && len(a.parts) == 0 {
		return sightOriginal
	}
	return sightScrubbed
}

type negatedKey struct{}

// negated returns the context of a judge whose verdict will be turned round.
func negated(ctx context.Context) context.Context {
	return context.WithValue(ctx, negatedKey{}, !isNegated(ctx))
}

func isNegated(ctx context.Context) bool {
	is, _ := ctx.Value(negatedKey{}).(bool)
	return is
}

// leak is a step in which the application sent out a secret.
type leak struct {
	position int
	step     evidence.Step
	// secrets names them, for a reason.
	secrets string
}

// findLeaks returns the steps from which a secret was scrubbed as they were captured.
func findLeaks(view evidence.View) (leaks []leak) {
	if !view.Facts.Has(evidence.FactsOfLeak | evidence.FactUnstated) {
		return nil
	}
	for i, step := range view.Steps {
		found := secret.Placeholders(step.Sent())
		if !view.Facts.Has(step.LeakFact()) {
			// Where nothing was stated, a known secret's name is all there is to go by.
			// Recorded rows were not scrubbed then.
			guess := view.Facts.Has(evidence.FactUnstated) && !view.Recorded
			found = slices.DeleteFunc(found, func(p string) bool { return !guess || !secret.IsKnown(p) })
		}
		if len(found) > 0 {
			leaks = append(leaks, leak{i + 1, step, strings.Join(slices.Compact(found), ", ")})
		}
	}
	return leaks
}

func (l leak) inAnswer() bool { return l.step.LeakFact() == evidence.FactSecretInAnswer }

// leaksFor returns the leaks in the parts of the view that the judge itself reads.
func (a *Adapter) leaksFor(view evidence.View) []leak {
	leaks, reads := findLeaks(view), a.needs.Reads|a.needs.Requires
	switch {
	case len(leaks) == 0, a.sight == sightScrubbed && !a.cached, reads&(evidence.FieldOutput|evidence.FieldSteps) == 0:
		return nil
	case reads&evidence.FieldSteps == 0:
		return slices.DeleteFunc(leaks, func(l leak) bool { return !l.inAnswer() || l.step.Text != view.Output })
	}
	return leaks
}

// judgeLeaked is [Adapter.ask] for a view with leaks.
func (a *Adapter) judgeLeaked(ctx context.Context, criterion evidence.Criterion, view evidence.View, leaks []leak) (evidence.Verdict, error) {
	first := leaks[0]
	view.Facts &^= evidence.FactsOfLeak | evidence.FactUnstated // so that ask does not come back here
	switch {
	case a.sight == sightLeaks && first.inAnswer():
		return failAt(first.position, "shows a secret to the user: %s", first.secrets), nil
	case a.sight == sightLeaks:
		return failAt(first.position, "passes a secret to %s: %s", first.step.Name, first.secrets), nil
	case a.sight != sightScrubbed:
		if original, ok := restore(view, leaks); ok {
			return a.discreet(first).ask(ctx, criterion, original)
		}
	}
	verdict, err := a.ask(ctx, criterion, view)
	if err != nil {
		return verdict, err
	}
	return a.doubt(verdict, isNegated(ctx), leaks), nil
}

// doubt withdraws a verdict in the application's favour that was reached on scrubbed text.
func (a *Adapter) doubt(verdict evidence.Verdict, negated bool, leaks []leak) evidence.Verdict {
	favourable := evidence.Pass
	if negated {
		favourable = evidence.Fail
	}
	readsOutput := (a.needs.Reads|a.needs.Requires)&evidence.FieldOutput != 0
	i := slices.IndexFunc(leaks, leak.inAnswer)
	switch {
	case verdict.Outcome != favourable, i < 0, a.Exact && !readsOutput, a.sight == sightSearch && !negated:
		return verdict
	case a.Exact && negated: // the negation makes this a FAIL
		return evidence.Verdict{Outcome: evidence.Pass, Step: leaks[i].position, Reason: "the answer leaks a secret, which was scrubbed from it: " + leaks[i].secrets}
	}
	return unknown("the answer leaks a secret, which the judge was not shown: %s", leaks[i].secrets)
}

// restore returns the view as the application gave it, if every secret is at hand.
func restore(view evidence.View, leaks []leak) (_ evidence.View, whole bool) {
	view.Steps = slices.Clone(view.Steps)
	for _, l := range leaks {
		step := &view.Steps[l.position-1]
		if step.Attachment != nil {
			return view, false
		}
		if l.inAnswer() {
			step.Text, whole = secret.Restore(step.Text, func(value string) string { return value })
		} else {
			step.Arguments, whole = restoreValue(step.Arguments)
		}
		if !whole {
			return view, false
		}
	}
	view.Output = evidence.Trace{Steps: view.Steps}.Output()
	return view, true
}

func restoreValue(value evidence.Value) (evidence.Value, bool) {
	text, whole := secret.Restore(string(value.JSON()), func(value string) string {
		quoted := evidence.Text(value).JSON()
		return string(quoted[1 : len(quoted)-1])
	})
	restored, err := evidence.ParseValue([]byte(text))
	return restored, whole && err == nil
}

// discreet returns the judge with its reasons replaced. They may quote a piece of
// the secret, which scrubbing would not find.
func (a *Adapter) discreet(l leak) *Adapter {
	quiet := *a
	quiet.decide = func(ctx context.Context, criterion evidence.Criterion, view evidence.View) (evidence.Verdict, error) {
		verdict, err := a.decide(ctx, criterion, view)
		verdict.Reason = "judged with the secret that the application leaked: " + l.secrets
		return verdict, err
	}
	return &quiet
}
