// Package compare is the one paired engine behind every comparison, goal and
// round, so that they cannot disagree. It reads [measure.Table] values and
// pairs them by case, with repeats averaged and groups as clusters.
//
// [Pair] tests one measure of two arms, [Runs] all their measures as one family,
// [NoWorse] whether a candidate is within a margin, and [Rank] many arms.
package compare

import (
	"fmt"
	"slices"
	"strings"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/runner"
	"github.com/assay-eval/assay/internal/text/yamlfile"
	"github.com/assay-eval/assay/notice"
)

// Direction says which values of a measure are the good ones.
type Direction string

// The directions. The zero Direction is the measure's own.
const (
	Higher Direction = "higher"
	Lower  Direction = "lower"
)

// Measure asks for a criterion or a metric.
type Measure struct {
	// Name is empty for the [DefaultMeasure].
	Name   string
	Better Direction
}

// measureOf asks for a subject again.
func measureOf(s estimate.Subject) Measure {
	if s.LowerIsBetter {
		return Measure{s.Name(), Lower}
	}
	return Measure{s.Name(), Higher}
}

// DefaultMeasure is "all" if the table has it, else its first criterion, else
// its first metric of the user's. It is empty if there is none of these.
func DefaultMeasure(t *results.Table) string {
	if t.Criterion(evidence.All) != nil {
		return evidence.All
	}
	if names := ownMeasures(t); len(names) > 0 {
		return names[0]
	}
	return ""
}

// ownMeasures lists the criteria and then the user's metrics.
func ownMeasures(t *results.Table) (names []string) {
	for _, c := range t.Criteria {
		names = append(names, c.Name())
	}
	for _, m := range t.Metrics {
		if m.Unit == "" {
			names = append(names, m.Name)
		}
	}
	return names
}

func has(t *results.Table, name string) bool {
	return t.Criterion(name) != nil || t.Metric(name) != nil
}

// subjectOf finds a measure in tables that were all measured alike.
func subjectOf(tables []*results.Table, m Measure) (estimate.Subject, error) {
	first := tables[0]
	if m.Name == "" {
		m.Name = DefaultMeasure(first)
		if m.Name == "" {
			return estimate.Subject{}, notice.Errorf(notice.Incomplete, "run %s has no criterion or metric to compare", first.Run.Name).
				Advise("add one and run %s, or choose a built-in one such as latency", notice.Judge)
		}
	}
	if !slices.ContainsFunc(tables, func(t *results.Table) bool { return has(t, m.Name) }) {
		known := ownMeasures(first)
		for _, metric := range first.Metrics {
			if first.Metric(metric.Name).Unit != "" {
				known = append(known, metric.Name)
			}
		}
		return estimate.Subject{}, notice.Errorf(notice.NotFound, "there is no criterion or metric %q%s; there are: %s", m.Name, yamlfile.Nearest(m.Name, known), strings.Join(known, ", "))
	}
	if err := checkAlike(tables, m.Name); err != nil {
		return estimate.Subject{}, err
	}
	if err := checkCombined(tables, m.Name); err != nil {
		return estimate.Subject{}, err
	}
	s := estimate.Subject{Basis: estimate.Exact}
	if c := first.Criterion(m.Name); c != nil {
		s.Criterion, s.Basis = m.Name, estimate.BasisOf(tables, m.Name)
	} else {
		metric := first.Metric(m.Name)
		s.Metric, s.Unit, s.LowerIsBetter = m.Name, metric.Unit, metric.LowerIsBetter
	}
	if m.Better != "" {
		s.LowerIsBetter = m.Better == Lower
	}
	return s, nil
}

// MismatchError says that runs were not measured alike, so that a difference
// between them might be one between their judges.
type MismatchError struct {
	Measure, Why string
}

// ErrorCode makes the error a [notice.Coded].
func (*MismatchError) ErrorCode() notice.Code { return notice.Mismatch }

func (e *MismatchError) Error() string {
	return fmt.Sprintf("these runs cannot be compared on %s: %s", e.Measure, e.Why)
}

// checkCombined refuses a combination of criteria that has no rate in some run.
func checkCombined(tables []*results.Table, name string) error {
	for _, t := range tables {
		if c := t.Criterion(name); c != nil && len(c.Parts) > 0 && t.WhyNoRate(c) != "" {
			return notice.Errorf(notice.Incomplete, "run %s of %s: %s", t.Run.Name, t.Run.Manifest.Arm, t.WhyNoRate(c)).
				Advise("Name a single criterion, or see why with %s", notice.Report.On(t.Run.Name))
		}
	}
	return nil
}

func checkAlike(tables []*results.Table, name string) error {
	names := Names(tables)
	for k, t := range tables {
		if why := unlike(tables[0], t, name, names[0], names[k]); why != "" {
			return &MismatchError{name, why}
		}
		if m := t.Metric(name); t.Criterion(name) == nil && (m == nil || m.Unit != "") {
			continue // a built-in metric reads no reference
		}
		for j := range k {
			if n := otherAnswers(tables[j], t); n > 0 {
				return &MismatchError{name, fmt.Sprintf("the reference or expectations changed between %s and %s, on %d of the cases", names[j], names[k], n)}
			}
		}
	}
	return nil
}

// unlike says how two tables differ in the way that a measure was taken.
func unlike(a, b *results.Table, name, nameA, nameB string) string {
	x, y := a.Criterion(name), b.Criterion(name)
	switch {
	case !has(a, name) && has(b, name), x == nil && y != nil:
		return nameA + " was not measured on it"
	case has(a, name) && !has(b, name), x != nil && y == nil:
		return nameB + " was not measured on it"
	case labelSetOf(a) != labelSetOf(b):
		return fmt.Sprintf("%s and %s were scored against different references", nameA, nameB)
	case x == nil && !sameMetric(gradedMetric(a, name), gradedMetric(b, name)):
		return fmt.Sprintf("the metric changed between %s and %s", nameA, nameB)
	case x == nil:
		return ""
	case x.Criterion != y.Criterion || x.When != y.When:
		return fmt.Sprintf("its question, guidance or condition changed between %s and %s", nameA, nameB)
	case x.ReorderedSince(y.GradedCriterion) || y.ReorderedSince(x.GradedCriterion):
		return fmt.Sprintf("its judge changed between %s and %s.%s", nameA, nameB, runner.ExplainReordering([]string{name}))
	case x.JudgeID != y.JudgeID || evidence.DifferingFile(x.Code, y.Code) != "":
		return fmt.Sprintf("its judge changed between %s and %s", nameA, nameB)
	}
	for _, part := range slices.Concat(x.Parts, y.Parts) {
		if why := unlike(a, b, part, nameA, nameB); why != "" {
			return fmt.Sprintf("it includes %s, and %s", part, why)
		}
	}
	return ""
}

func sameMetric(a, b evidence.GradedMetric) bool {
	return a.MetricID == b.MetricID && evidence.DifferingFile(a.Code, b.Code) == ""
}

func gradedMetric(t *results.Table, name string) evidence.GradedMetric {
	for _, m := range t.Run.Manifest.Metrics {
		if m.Name == name {
			return m
		}
	}
	return evidence.GradedMetric{}
}

// otherAnswers counts the shared cases that two runs held to different right
// answers. A case that has only gained or lost an item is not among them.
func otherAnswers(a, b *results.Table) (cases int) {
	if a.Run.Manifest.DatasetDigest == b.Run.Manifest.DatasetDigest {
		return 0
	}
	exceeds := func(rows, others []results.Row) bool {
		return slices.ContainsFunc(rows, func(row results.Row) bool {
			return !slices.ContainsFunc(others, func(other results.Row) bool { return other.Answers == row.Answers })
		})
	}
	l := newLayout([]*results.Table{a, b})
	for i, x := range l.Spans[0] {
		y := l.Spans[1][i]
		if ours, theirs := a.Rows[x.First:x.End], b.Rows[y.First:y.End]; exceeds(ours, theirs) && exceeds(theirs, ours) {
			cases++
		}
	}
	return cases
}
