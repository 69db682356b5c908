package stats

import (
	"fmt"
	"sort"
)

// UnreachableWidthError says that labelling every item would not give an
// interval as narrow as wanted.
type UnreachableWidthError struct {
	Wanted, Narrowest float64
}

// Error gives the narrowest width and the remedy.
func (e *UnreachableWidthError) Error() string {
	return fmt.Sprintf("labelling every item would give a width of about %.3f, not %.3f: add cases, or accept a wider interval",
		e.Narrowest, e.Wanted)
}

// LabelsNeeded predicts how many more labels from [DefaultQueue] bring the
// interval of [CorrectedRate] down to the given width (high minus low). It
// assumes that they resemble the labels so far, so ask again as they come in.
// The error is an [*UnreachableWidthError] when no number would do.
func LabelsNeeded(s Sample, width float64) (int, error) {
	d, err := s.design()
	if err != nil {
		return 0, err
	}
	if !finite(width) || width <= 0 {
		return 0, invalidf("the width is %v but must be above 0, such as 0.1", width)
	}
	if now, err := CorrectedRate(s); err == nil && now.Width() <= width {
		return 0, nil
	}
	left := d.items - d.labels.Total()
	if narrowest := d.projectedWidth(left); left == 0 || narrowest > width {
		return 0, &UnreachableWidthError{Wanted: width, Narrowest: narrowest}
	}
	least := max(1, min(MinLabels, d.items)-d.labels.Total())
	most := least
	for most < left && d.projectedWidth(most) > width {
		most = min(2*most, left)
	}
	return least + sort.Search(most-least, func(i int) bool { return d.projectedWidth(least+i) <= width }), nil
}

func (d *design) projectedWidth(more int) float64 {
	queue := make([]QueueStratum, len(d.strata))
	for i, h := range d.strata {
		queue[i] = QueueStratum{Size: h.Size, Drawn: h.Labels.Total()}
	}
	for range more {
		queue[leastCovered(queue)].Drawn++
	}
	limits := func(unknownAsPass float64) (low, high float64) {
		cells := d.cells(unknownAsPass)
		for i, h := range d.strata {
			pass, fail := 0.35, 0.35
			if h.Verdict == Pass || h.Verdict == Fail {
				pass, fail = trustJudge(h.Verdict)
			}
			c, added := &cells[i], float64(queue[i].Drawn-h.Labels.Total())
			c.passes += added * (c.passes + pass) / (c.labels + pass + fail)
			c.labels += added
		}
		f := fitStrata(cells)
		return f.widen(d.populationLimits(f))
	}
	low, _ := limits(0)
	_, high := limits(1)
	return min(high, 1) - max(low, 0)
}
