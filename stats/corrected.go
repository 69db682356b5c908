package stats

import "math"

// CorrectedRate estimates the pass rate that the labellers would give the
// population that the items came from. It is stratified prediction-powered
// inference: each stratum's labelled pass share, weighted by its size. It is
// valid for any judge, however poor, and for labels drawn at a different rate
// in each stratum.
//
// An UNKNOWN label counts as a fail in the low limit and as a pass in the high
// one. N counts the items, and UnknownRate is the share of UNKNOWN verdicts.
// With fewer than [MinLabels] labels the error is a [*TooFewLabelsError].
func CorrectedRate(s Sample) (Estimate, error) {
	d, err := s.labelledDesign()
	if err != nil {
		return undefined(MethodStratified), err
	}
	if !d.fullyLabelled() || s.Labels == (Tally{}) {
		return d.estimate(MethodStratified, d.populationLimits), nil
	}
	if s.Labels.counts != d.labels {
		return undefined(MethodStratified),
			invalidf("the strata hold labels %+v but the clusters hold %+v", d.labels, s.Labels.counts)
	}
	labels := RateBounds(s.Labels)
	return d.finish(MethodStratified, labels.Low, labels.High), nil
}

// DatasetRate is [CorrectedRate] for these items alone, with no claim about
// others like them. Its interval shrinks to a point as labelling completes.
func DatasetRate(s Sample) (Estimate, error) {
	d, err := s.labelledDesign()
	if err != nil {
		return undefined(MethodStratifiedDataset), err
	}
	return d.estimate(MethodStratifiedDataset, func(f fit) (low, high float64) { return f.centre, f.centre }), nil
}

func (s *Sample) labelledDesign() (design, error) {
	d, err := s.design()
	if err != nil {
		return d, err
	}
	return d, checkLabelCount(d.labels.Total(), d.items)
}

// estimate adds the error of labelling only a part to the limits that would
// hold if every item were labelled.
func (d *design) estimate(method Method, limits func(fit) (low, high float64)) Estimate {
	interval := func(unknownAsPass float64) (low, high float64) {
		f := fitStrata(d.cells(unknownAsPass))
		low, high = limits(f)
		return f.widen(low, high)
	}
	low, high := interval(0)
	if d.labels.Unknown > 0 {
		_, high = interval(1)
	}
	return d.finish(method, low, high)
}

func (d *design) finish(method Method, low, high float64) Estimate {
	var passing float64
	for _, h := range d.strata {
		passing += float64(h.Size) * h.labelRate()
	}
	e := newEstimate(method, d.items, passing/float64(d.items), low, high).Clip(0, 1)
	e.UnknownRate = ratio(d.unknown, d.items)
	return e
}

// populationLimits is the error of having only so many items. Labels are drawn
// item by item, so clusters affect this part alone.
func (d *design) populationLimits(f fit) (low, high float64) {
	effect := scaleDesignEffect(d.verdicts.designEffect(), f.explained, d.verdicts.typicalSize())
	return wilsonJeffreys(f.centre, float64(d.items)/effect, d.verdicts.critical())
}

// scaleDesignEffect infers the labels' design effect from the verdicts'. A noisy
// judge hides correlation within clusters, so the excess is divided by the share
// of variance that the judge explains. When that is too little to go by, every
// cluster counts as one item.
func scaleDesignEffect(judged, explained, clusterSize float64) float64 {
	const leastExplained = 0.2
	if explained < leastExplained {
		return clusterSize
	}
	return min(clusterSize, 1+(judged-1)/explained)
}

// cell is a stratum with its UNKNOWN labels filled in. Its counts may be
// fractional, for planning.
type cell struct{ size, labels, passes float64 }

func (d *design) cells(unknownAsPass float64) []cell {
	cells := make([]cell, len(d.strata))
	for i, h := range d.strata {
		cells[i] = cell{
			size: float64(h.Size), labels: float64(h.Labels.Total()),
			passes: float64(h.Labels.Pass) + unknownAsPass*float64(h.Labels.Unknown),
		}
	}
	return cells
}

type fit struct {
	centre    float64
	variance  float64 // from labelling only a part
	explained float64 // the share of the labels' variance that the strata explain
}

func fitStrata(cells []cell) fit {
	var items float64
	unfinished := 0
	for _, c := range cells {
		items += c.size
		if c.labels < c.size {
			unfinished++
		}
	}
	pseudo := pseudoCount(unfinished)
	var f fit
	var mean, meanSquare float64
	for _, c := range cells {
		weight, unlabelled := c.size/items, c.size-c.labels
		padded := (c.passes + pseudo) / (c.labels + 2*pseudo)
		f.centre += c.passes + unlabelled*padded
		f.variance += square(weight) * unlabelled / c.size * padded * (1 - padded) / (c.labels + 2*pseudo)
		mean += weight * padded
		meanSquare += weight * square(padded)
	}
	f.centre /= items
	f.explained = (meanSquare - square(mean)) / (mean * (1 - mean))
	return f
}

func (f fit) widen(low, high float64) (wideLow, wideHigh float64) {
	labelling := square(z95) * f.variance
	return f.centre - math.Sqrt(square(f.centre-low)+labelling), f.centre + math.Sqrt(square(high-f.centre)+labelling)
}
