package sampling

import (
	"context"
	"slices"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/results"
)

// editionOf identifies what the user wrote of a criterion's judge, with the files that
// it loaded. It is zero if there is nothing that could be fitted to labels.
func editionOf(c evidence.GradedCriterion) evidence.ID {
	if c.Authored.IsZero() {
		return evidence.ID{}
	}
	return evidence.Hash("judge edition", []any{c.Authored, c.Code})
}

// drawnUnder is what a draw records of the judge. An opaque one is known only by its verdicts.
func drawnUnder(c *results.CriterionColumn) evidence.ID {
	if !c.Opaque {
		return editionOf(c.GradedCriterion)
	}
	verdicts := make([]byte, len(c.Outcomes))
	for row, verdict := range c.Outcomes {
		verdicts[row] = byte(verdict)
	}
	return evidence.Hash("opaque judge edition", []evidence.ID{editionOf(c.GradedCriterion), evidence.HashBytes(verdicts)})
}

// mayBeEditedSince reports whether a judge's own text or code may differ from what
// it was when a frame was frozen. The first release's frames name no edition.
func mayBeEditedSince(f *Frame, c evidence.GradedCriterion) bool {
	switch {
	case c.Authored.IsZero():
		return false
	case c.Opaque:
		return true
	case f.Edition.IsZero():
		return f.Judge != c.JudgeID
	}
	return f.Edition != editionOf(c)
}

// firstVerdict is the verdict that the members of a frame's stratum had when it was frozen.
func firstVerdict(stratum int) evidence.Outcome {
	switch stratum &^ Flagged {
	case FailStratum:
		return evidence.Fail
	case PassStratum:
		return evidence.Pass
	}
	return evidence.Unknown
}

// editedFrames returns the frames whose judge has since been edited so as to change a verdict.
func (d *Design) editedFrames(frames []DrawnFrame) map[evidence.ID]bool {
	c, edited := d.Sides[0].Column, map[evidence.ID]bool{}
	for _, f := range frames {
		if f.Pairs || !mayBeEditedSince(f.Frame, c.GradedCriterion) {
			continue
		}
		id := f.ID()
		changed := slices.ContainsFunc(d.Strata, func(h *Stratum) bool {
			return h.Frame == id && slices.ContainsFunc(h.Slots, func(slot Slot) bool {
				return c.Outcomes[slot.Rows[0]] != firstVerdict(h.Number)
			})
		})
		if changed {
			edited[id] = true
		}
	}
	return edited
}

// allowForTuning freezes the strata of the column's sample in which the judge may have
// been fitted to labels. It cannot have been to those of the test split, whose
// disagreements are never shown, unless they chose among proposals. Nor can it have been
// to those that were drawn after the edit.
func (d *Design) allowForTuning(ctx context.Context, frames []DrawnFrame) error {
	side := d.Sides[0]
	s := side.Column.Sample
	edited := d.editedFrames(frames)
	if len(edited) == 0 {
		return nil
	}
	fitted, err := fittedCases(ctx, d.store, side.Column.GradedCriterion)
	if err != nil {
		return err
	}
	edition := drawnUnder(side.Column)
	unseen, tuned := make([]bool, len(side.Rows)), map[evidence.ID]bool{}
	for _, h := range d.Strata {
		for _, slot := range h.Slots {
			row := slot.Rows[0]
			later := slot.Draw != nil && !slot.Draw.Free && slot.Draw.Edition == edition
			unseen[row] = later || side.Rows[row].Split == evidence.Test && !fitted[side.Rows[row].Case]
			if edited[h.Frame] && s.Labels[row] != 0 && !unseen[row] {
				tuned[h.Frame] = true
			}
		}
	}
	for _, h := range d.Strata {
		if !tuned[h.Frame] {
			continue
		}
		s.Unseen = unseen
		if s.Strata == nil { // all the labels came in a recorded file
			s.Strata = make([]uint16, len(s.Labels))
		}
		for _, slot := range h.Slots {
			row := slot.Rows[0]
			s.Strata[row] = estimate.FrozenStratum(s.Strata[row], firstVerdict(h.Number))
		}
	}
	return nil
}
