package failure

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/failure/cluster"
	"github.com/assay-eval/assay/internal/review"
	"github.com/assay-eval/assay/internal/store"
)

// Overview is where the analysis stands. Its only rates are the modes' prevalences.
type Overview struct {
	Reviewed  int `json:"reviewed"`
	Incidents int `json:"incidents"`
	// Unreviewed counts the incidents that only labels or judges failed.
	Unreviewed   int           `json:"unreviewed"`
	Uncoded      int           `json:"uncoded"`
	NotJudgeable int           `json:"not_judgeable"`
	Codes        []Code        `json:"codes"`
	Modes        []ModeSummary `json:"modes"`
	Saturation   Saturation    `json:"saturation"`
	Onset        Onset         `json:"first_failures"`
}

// ModeSummary is a mode with what is known of it in each arm.
type ModeSummary struct {
	*Mode
	// Incidents counts those found in each arm. Arms are not reviewed equally, so
	// the counts cannot be compared.
	Incidents  map[string]int `json:"incidents"`
	Prevalence []Prevalence   `json:"prevalence"`
	Onset      Onset          `json:"first_failures"`
}

// Outdated reports whether the mode has changed since its criterion was drafted.
func (m *Mode) Outdated() bool {
	return m.Criterion != nil && (!m.Confirmed || m.Criterion.FromVersion != m.Version)
}

// Found counts the mode's incidents in all arms.
func (m ModeSummary) Found() (n int) {
	for _, count := range m.Incidents {
		n += count
	}
	return n
}

// InArm is what is known of a mode in one arm.
type InArm struct {
	Arm       string
	Incidents int
	// Prevalence is nil if the mode has no criterion, or the arm is not asked it.
	Prevalence *Prevalence
}

// ByArm has a row for each run that the mode was measured in, and each other arm that it was found in.
func (m ModeSummary) ByArm() (rows []InArm) {
	for i, p := range m.Prevalence {
		rows = append(rows, InArm{p.Arm, m.Incidents[p.Arm], &m.Prevalence[i]})
	}
	for _, arm := range slices.Sorted(maps.Keys(m.Incidents)) {
		if !slices.ContainsFunc(rows, func(row InArm) bool { return row.Arm == arm }) {
			rows = append(rows, InArm{Arm: arm, Incidents: m.Incidents[arm]})
		}
	}
	return rows
}

// Summarise measures a mode, if it has a criterion, in some runs or else in each arm's latest.
func (a *Analysis) Summarise(ctx context.Context, m *Mode, runs []store.Run) (summary ModeSummary, err error) {
	list := a.IncidentsOf(m)
	summary = ModeSummary{Mode: m, Incidents: map[string]int{}, Onset: onset(list)}
	for _, in := range list {
		summary.Incidents[in.Arm]++
	}
	if _, unmeasurable := a.measurable(m.Name); unmeasurable == nil {
		summary.Prevalence, err = a.Prevalence(ctx, m.Name, runs)
	}
	return summary, err
}

// Overview counts what discovery has found, and measures the modes that have a criterion.
func (a *Analysis) Overview(ctx context.Context) (Overview, error) {
	list, err := a.Incidents(ctx, Query{})
	if err != nil {
		return Overview{}, err
	}
	o := Overview{Reviewed: len(a.found.reviewed), Incidents: len(list), Codes: a.Codes(), Saturation: a.saturation(), Onset: onset(list)}
	for _, in := range list {
		if len(in.Codes) == 0 {
			o.Uncoded++
		}
		if first := in.Notes[0]; first.Source == ByJudge || first.Criterion != "" {
			o.Unreviewed++
		}
	}
	o.NotJudgeable = len(a.notJudgeable())
	for _, m := range a.Modes {
		summary, err := a.Summarise(ctx, m, nil)
		if err != nil {
			return o, err
		}
		o.Modes = append(o.Modes, summary)
	}
	return o, nil
}

// Saturation shows whether reviewing more still finds new ways of failing.
type Saturation struct {
	// Codes holds the number of distinct codes after each reviewed trace, in order.
	Codes []int `json:"codes"`
	// SinceNew counts the coded incidents after the last that brought a new code.
	SinceNew int `json:"since_new"`
	// Saturated is true after [SaturatedAfter] of them, if no reviewed incident lacks a code.
	Saturated bool `json:"saturated"`
}

// SaturatedAfter is a rule of thumb: a failure behind one incident in seven
// would have turned up by then 19 times in 20.
const SaturatedAfter = 20

func (a *Analysis) saturation() (curve Saturation) {
	traces, codes, uncoded := map[evidence.ID]bool{}, map[string]bool{}, false
	for _, r := range a.reviews {
		if traces[r.Trace] {
			continue
		}
		traces[r.Trace] = true
		if in := a.found.byTrace[r.Trace]; in != nil {
			known := len(codes)
			for _, code := range in.Codes {
				codes[code] = true
			}
			switch {
			case len(in.Codes) == 0:
				uncoded = true
			case len(codes) > known:
				curve.SinceNew = 0
			default:
				curve.SinceNew++
			}
		}
		curve.Codes = append(curve.Codes, len(codes))
	}
	curve.Saturated = curve.SinceNew >= SaturatedAfter && !uncoded
	return curve
}

// Onset counts reviewed incidents by where their first observable failure is.
type Onset struct {
	// Steps are ranges of positions, in order, and Kinds are what happened there, the commonest first.
	Steps []Bin `json:"steps"`
	Kinds []Bin `json:"kinds"`
}

// Bin is one bar of a histogram.
type Bin struct {
	Name      string `json:"name"`
	Incidents int    `json:"incidents"`
}

// Tallest returns the most incidents that a bin has.
func Tallest(bins []Bin) (most int) {
	for _, bin := range bins {
		most = max(most, bin.Incidents)
	}
	return most
}

const mostBins = 10

func onset(list []*Incident) (o Onset) {
	var steps []int
	kinds := map[string]int{}
	for _, in := range list {
		if in.Reviewed() && in.Cited != nil {
			steps = append(steps, in.Notes[0].Step)
			kinds[stepName(*in.Cited)]++
		}
	}
	if len(steps) == 0 {
		return o
	}
	first, last := slices.Min(steps), slices.Max(steps)
	width := (last-first)/min(mostBins, len(steps)) + 1
	for from := first; from <= last; from += width {
		name := strconv.Itoa(from)
		if width > 1 {
			name += "–" + strconv.Itoa(from+width-1)
		}
		o.Steps = append(o.Steps, Bin{Name: name})
	}
	for _, step := range steps {
		o.Steps[(step-first)/width].Incidents++
	}
	for _, kind := range slices.Sorted(maps.Keys(kinds)) {
		o.Kinds = append(o.Kinds, Bin{kind, kinds[kind]})
	}
	slices.SortStableFunc(o.Kinds, func(a, b Bin) int { return b.Incidents - a.Incidents })
	return o
}

// Gap is a reason for which traces could not be judged. It is about what is
// captured, and says nothing of the application.
type Gap struct {
	// Reason is the most typical of the reviews' notes.
	Reason  string         `json:"reason"`
	Reviews []review.Entry `json:"reviews"`
}

func (a *Analysis) notJudgeable() []review.Entry {
	return slices.DeleteFunc(slices.Clone(a.reviews), func(r review.Entry) bool { return r.Verdict != evidence.NotJudgeable })
}

// Gaps groups the NOT JUDGEABLE reviews by reason, the commonest first.
func (a *Analysis) Gaps() (gaps []Gap) {
	reviews := a.notJudgeable()
	reasons := make([]string, len(reviews))
	for i, r := range reviews {
		reasons[i] = cmp.Or(r.Note, "The reason was not saved.")
	}
	grouped := make([]bool, len(reviews))
	for _, group := range cluster.Texts(reasons) {
		gap := Gap{Reason: reasons[group.Members[0]]}
		for _, i := range group.Members {
			gap.Reviews, grouped[i] = append(gap.Reviews, reviews[i]), true
		}
		gaps = append(gaps, gap)
	}
	for i, r := range reviews {
		if !grouped[i] {
			gaps = append(gaps, Gap{reasons[i], []review.Entry{r}})
		}
	}
	return gaps
}
