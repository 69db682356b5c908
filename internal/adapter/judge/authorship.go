package judge

import "github.com/assay-eval/assay/evidence"

// Authored identifies the part of the judge that its user wrote, and so could fit to
// labels: a prompt, a rubric, a check or code. It leaves out the choice of model, and is
// zero for a judge that has only built-in prompts.
func (a *Adapter) Authored() evidence.ID {
	switch {
	case !a.ownText.IsZero():
		return a.ownText
	case a.asksModel:
		return evidence.ID{}
	case len(a.parts) == 0:
		return a.ID
	}
	var parts []evidence.ID
	for _, part := range a.parts {
		if id := part.Authored(); !id.IsZero() {
			parts = append(parts, id)
		}
	}
	if parts == nil {
		return evidence.ID{}
	}
	return evidence.Hash("authored parts", parts)
}

// Opaque reports whether the judge can be edited without a change of its ID, as
// unversioned code can, or whatever wrote a recorded verdict.
func (a *Adapter) Opaque() bool {
	return !a.Versioned || a.needs.Requires&evidence.FieldRecorded != 0
}
