package contract

import (
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/runner"
)

// explainReordering says so if the order of its prompt is all that has changed in some
// judge since a contract was frozen, and else returns "".
func (b *Bound) explainReordering(frozen *Bound) string {
	if frozen.Policy == nil {
		return ""
	}
	// The first release's locks have a digest of the whole instrument only.
	all := b.measured.QuestionFirst().Instrument() == frozen.Policy.Instrument
	var criteria []string
	for _, c := range b.measured.Criteria {
		alone := evidence.Manifest{Criteria: []evidence.GradedCriterion{c.QuestionFirst()}}
		if !c.QuestionFirstID.IsZero() && (all || frozen.Graders["criterion "+c.Criterion.Name] == alone.Instrument()) {
			criteria = append(criteria, c.Criterion.Name)
		}
	}
	return runner.ExplainReordering(criteria)
}

// explainOtherPolicy is [Bound.explainReordering] for a contract that gives its policy's digest.
func (b *Bound) explainOtherPolicy() string {
	former := b.measured.QuestionFirst()
	if policyOf(former, b.Policy.Prices).Digest() != b.Contract.Policy {
		return ""
	}
	return runner.ExplainReordering(b.measured.ReorderedSince(former))
}
