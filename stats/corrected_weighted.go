package stats

// WeightedStratum is a [Stratum] whose items weigh unequally, as executions do when each
// case is to count once and some have more repeats than others.
type WeightedStratum struct {
	Verdict Outcome
	// Items has the weights of all the items, and Labelled those of the sampled ones.
	Items, Labelled Weights
	// Pass and Unknown sum the weights of the items with those labels.
	Pass, Unknown float64
}

// Weights summarises some positive weights.
type Weights struct {
	Count        int
	Sum, Squares float64
}

// Add counts one more weight.
func (w *Weights) Add(weight float64) {
	w.Count, w.Sum, w.Squares = w.Count+1, w.Sum+weight, w.Squares+weight*weight
}

// efficiency is the share of the items that equal weights would need for the same precision (Kish, 1965).
func (w Weights) efficiency() float64 {
	if w.Count == 0 {
		return 1
	}
	return square(w.Sum) / w.Squares / float64(w.Count)
}

// CorrectedWeightedRate is [CorrectedRate] for items of unequal weight. Judged holds,
// for each cluster, the sum of its cases' judged pass shares and their number. The
// caller sees to it that there are labels enough.
func CorrectedWeightedRate(strata []WeightedStratum, judged []Cluster) Estimate {
	var total, passing, unknown float64
	for _, h := range strata {
		total, passing = total+h.Items.Sum, passing+h.Items.Sum*h.labelRate()
		if h.Verdict == Unknown {
			unknown += h.Items.Sum
		}
	}
	m, ok := clusterMoments(judged)
	if !ok || total == 0 {
		return undefined(MethodStratified).Clip(0, 1)
	}
	interval := func(unknownAsPass float64) (low, high float64) {
		f := fitWeighted(strata, total, unknownAsPass)
		effect := scaleDesignEffect(m.designEffect(), f.explained, m.typicalSize())
		return f.widen(wilsonJeffreys(f.centre, m.size/effect, m.critical()))
	}
	low, _ := interval(0)
	_, high := interval(1)
	e := newEstimate(MethodStratified, int(m.size), passing/total, low, high).Clip(0, 1)
	e.UnknownRate = unknown / total
	return e
}

func (h WeightedStratum) labelRate() float64 {
	const rounding = 1e-9
	if decided := h.Labelled.Sum - h.Unknown; decided > rounding {
		return h.Pass / decided
	}
	return Stratum{Verdict: h.Verdict}.labelRate()
}

// fitWeighted is [fitStrata] with each stratum's labels counted at their effective number.
func fitWeighted(strata []WeightedStratum, total, unknownAsPass float64) (f fit) {
	unfinished := 0
	for _, h := range strata {
		if h.Labelled.Count < h.Items.Count {
			unfinished++
		}
	}
	pseudo := pseudoCount(unfinished)
	var mean, meanSquare float64
	for _, h := range strata {
		if h.Items.Count == 0 {
			continue
		}
		passed, share := h.Pass+unknownAsPass*h.Unknown, 0.0
		if h.Labelled.Count > 0 {
			share = passed / h.Labelled.Sum
		}
		// A sample that missed the heavy items looks more even than the stratum is.
		labels := float64(h.Labelled.Count) * min(h.Labelled.efficiency(), h.Items.efficiency())
		padded := (share*labels + pseudo) / (labels + 2*pseudo)
		weight, unlabelled := h.Items.Sum/total, max(1-h.Labelled.Sum/h.Items.Sum, 0)
		f.centre += weight * ((1-unlabelled)*share + unlabelled*padded)
		f.variance += square(weight) * unlabelled * padded * (1 - padded) / (labels + 2*pseudo)
		mean, meanSquare = mean+weight*padded, meanSquare+weight*square(padded)
	}
	f.centre, f.explained = clip(f.centre, 0, 1), (meanSquare-square(mean))/(mean*(1-mean))
	return f
}
