package stats

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
)

// DefaultBins is the usual number of reliability bins.
const DefaultBins = 10

// Forecast is a judge's probability that an item passes, and the item's label.
type Forecast struct {
	Probability float64
	Passed      bool
	// Weight is how many items this one stands for: its stratum's size over its
	// stratum's number of labels. Leave it 0 when labels were drawn uniformly.
	Weight float64
	// Group names the item's cluster. Leave it empty for an independent item.
	Group string
}

// Calibration says whether a judge's probabilities mean what they say.
type Calibration struct {
	// Bins holds every bin in order, the empty ones too.
	Bins []Bin `json:"bins"`
	// ECE is the expected calibration error: the mean gap between probability
	// and pass rate, over the bins. Small samples inflate its point.
	ECE Estimate `json:"ece"`
	// NoiseFloor is the ECE that a perfectly calibrated judge would stay under
	// 95% of the time on these items, however alike those of a cluster are.
	NoiseFloor float64 `json:"noise_floor"`
	// Brier is the mean squared gap between probability and label.
	Brier Estimate `json:"brier"`
	// Approximate is set for unequal weights and for clusters, where the
	// intervals have been checked less widely.
	Approximate bool `json:"approximate"`
}

// Bin holds the forecasts with a probability above From, up to and including
// To. The first bin also holds 0.
type Bin struct {
	From float64 `json:"from"`
	To   float64 `json:"to"`
	// MeanProbability is 0 in an empty bin, whose PassRate is undefined.
	MeanProbability float64  `json:"mean_probability"`
	PassRate        Estimate `json:"pass_rate"`
}

// MeasureCalibration compares probabilities with labels, in bins of equal width.
func MeasureCalibration(forecasts []Forecast, bins int) (Calibration, error) {
	if err := checkForecasts(forecasts, bins); err != nil {
		return Calibration{}, err
	}
	items, clusters := prepareForecasts(forecasts)
	byBin := splitBins(items, bins)
	all := weightedMoments(items, func(f forecast) float64 { return square(f.label - f.probability) })
	c := Calibration{
		Bins: make([]Bin, bins), Brier: all.score(),
		Approximate: clusters < len(items) || slices.ContainsFunc(items, func(f forecast) bool { return f.weight != 1 }),
	}
	c.Brier.N = len(items)
	for b, members := range byBin {
		c.Bins[b] = describeBin(members)
		c.Bins[b].From, c.Bins[b].To = ratio(b, bins), ratio(b+1, bins)
	}
	c.ECE, c.NoiseFloor = calibrationError(items, byBin, clusters)
	return c, nil
}

func checkForecasts(forecasts []Forecast, bins int) error {
	const maxBins = 1000
	if bins < 1 || bins > maxBins {
		return invalidf("%d bins were asked for; use 1 to %d", bins, maxBins)
	}
	if len(forecasts) == 0 {
		return fmt.Errorf("%w: no labelled item has a probability", ErrNoData)
	}
	for i, f := range forecasts {
		if !isProbability(f.Probability) {
			return invalidf("forecast %d has probability %v, outside 0 to 1", i, f.Probability)
		}
		if !finite(f.Weight) || f.Weight < 0 {
			return invalidf("forecast %d has weight %v; it must be positive, or 0 for none", i, f.Weight)
		}
	}
	return nil
}

type forecast struct {
	probability, label, weight float64
	group                      string
	cluster                    int
}

// prepareForecasts sorts by probability, numbers the clusters, and scales the
// weights so that the largest is 1.
func prepareForecasts(forecasts []Forecast) (items []forecast, clusters int) {
	items = make([]forecast, len(forecasts))
	heaviest := 0.0
	for i, f := range forecasts {
		items[i] = forecast{probability: f.Probability, weight: cmp.Or(f.Weight, 1), group: f.Group}
		if f.Passed {
			items[i].label = 1
		}
		heaviest = max(heaviest, items[i].weight)
	}
	slices.SortFunc(items, func(a, b forecast) int {
		return cmp.Or(cmp.Compare(a.probability, b.probability), cmp.Compare(a.label, b.label),
			cmp.Compare(a.weight, b.weight), cmp.Compare(a.group, b.group))
	})
	numbers := map[string]int{}
	for i := range items {
		f := &items[i]
		f.weight /= heaviest
		number, seen := numbers[f.group]
		if !seen {
			number = clusters
			clusters++
			if f.group != "" {
				numbers[f.group] = number
			}
		}
		f.cluster = number
	}
	return items, clusters
}

func splitBins(sorted []forecast, bins int) [][]forecast {
	byBin := make([][]forecast, bins)
	for b := range byBin {
		end := sort.Search(len(sorted), func(i int) bool { return sorted[i].probability > ratio(b+1, bins) })
		byBin[b], sorted = sorted[:end], sorted[end:]
	}
	return byBin
}

func describeBin(members []forecast) Bin {
	bin := Bin{PassRate: weightedMoments(members, func(f forecast) float64 { return f.label }).rate()}
	bin.PassRate.N = len(members)
	if len(members) > 0 {
		m := weightedMoments(members, func(f forecast) float64 { return f.probability })
		bin.MeanProbability = m.total / m.size
	}
	return bin
}

// weightedMoments sums a value by cluster, with weights scaled to average 1.
func weightedMoments(items []forecast, value func(forecast) float64) moments {
	var weight float64
	for _, f := range items {
		weight += f.weight
	}
	scale := float64(len(items)) / weight
	var totals, sizes []float64
	positions := make(map[int]int, len(items))
	for _, f := range items {
		g, seen := positions[f.cluster]
		if !seen {
			g, positions[f.cluster] = len(totals), len(totals)
			totals, sizes = append(totals, 0), append(sizes, 0)
		}
		totals[g] += scale * f.weight * value(f)
		sizes[g] += scale * f.weight
	}
	m := moments{clusters: len(totals)}
	for g, total := range totals {
		m.total += total
		m.size += sizes[g]
		m.totalSq += total * total
		m.cross += total * sizes[g]
		m.sizeSq += sizes[g] * sizes[g]
	}
	return m
}
