package results

import (
	"github.com/assay-eval/assay/evidence"
)

// AnswerOf is the verdict, or the label where there is no judge.
func AnswerOf(hasJudge bool, verdict, label evidence.Outcome) evidence.Outcome {
	if !hasJudge && verdict == evidence.Unknown && label != 0 {
		return label
	}
	return verdict
}

// Answer is a row's verdict, or its label where there is no judge. It is for
// listing cases and never for an estimate.
func (c *CriterionColumn) Answer(row int32) evidence.Outcome {
	return AnswerOf(c.HasJudge(), c.Outcomes[row], c.LabelAt(row))
}

// LabelAt returns a row's label, drawn or not, or zero if it has none.
func (c *CriterionColumn) LabelAt(row int32) evidence.Outcome {
	if c.Labels == nil {
		return 0
	}
	return c.Labels[row]
}

// Answers counts the answers that the table's cases hold, over all criteria but "all".
func (t *Table) Answers() map[evidence.Outcome]int {
	counts := map[evidence.Outcome]int{}
	for _, c := range t.Criteria {
		for row := range int32(len(t.Rows)) {
			if len(c.Parts) == 0 {
				counts[c.Answer(row)]++
			}
		}
	}
	return counts
}
