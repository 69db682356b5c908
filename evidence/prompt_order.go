package evidence

import "slices"

// QuestionFirst returns the criterion with the ID that its judge would have if
// built-in prompts put the question before the material, as the first release's did.
func (c GradedCriterion) QuestionFirst() GradedCriterion {
	if !c.QuestionFirstID.IsZero() {
		c.JudgeID, c.QuestionFirstID = c.QuestionFirstID, ID{}
	}
	return c
}

// ReorderedSince reports whether the order of its prompt is all that tells the
// criterion's judge from an earlier one.
func (c GradedCriterion) ReorderedSince(earlier GradedCriterion) bool {
	return !c.QuestionFirstID.IsZero() && c.QuestionFirstID == earlier.JudgeID && c.Criterion == earlier.Criterion
}

// QuestionFirst applies [GradedCriterion.QuestionFirst] to each criterion.
func (m Manifest) QuestionFirst() Manifest {
	m.Criteria = slices.Clone(m.Criteria)
	for i, c := range m.Criteria {
		m.Criteria[i] = c.QuestionFirst()
	}
	return m
}

// ReorderedSince names the criteria of which [GradedCriterion.ReorderedSince] holds.
func (m Manifest) ReorderedSince(earlier Manifest) (names []string) {
	for _, c := range m.Criteria {
		if slices.ContainsFunc(earlier.Criteria, c.ReorderedSince) {
			names = append(names, c.Criterion.Name)
		}
	}
	return names
}
