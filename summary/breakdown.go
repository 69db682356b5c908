package summary

import (
	"slices"
	"time"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/stats"
)

// Period says which of a run's traces are reported on, by when they started.
type Period struct {
	// Since is the first moment in the period, and Until the first after it. Either may be zero.
	Since time.Time `json:"since,omitzero"`
	Until time.Time `json:"until,omitzero"`
	// Undated counts the rows that are left out because they do not say when they started.
	Undated int `json:"undated"`
}

// Breakdown is a run's estimates for each day, week or month, or for each value of a column.
type Breakdown struct {
	By string `json:"by"`
	// OfTime is false if the parts are the values of a column.
	OfTime bool `json:"of_time"`
	// Parts are in the order of their names. That of the rows without a value is last.
	Parts []Part `json:"parts"`
	// Changes are the drops and rises in the criteria's daily rates, if OfTime. The test
	// that finds them always starts from the run's first day, and may be repeated daily.
	Changes []Shift `json:"changes"`
}

// PeriodOf returns the time that a part covers within the report's period, which may be nil.
// It returns nil for a column's value, and for the rows with no time.
func (b *Breakdown) PeriodOf(part Part, within *Period) *Period {
	first, err := time.Parse(time.DateOnly, part.Name)
	if err != nil || !b.OfTime {
		return nil
	}
	period := &Period{Since: first, Until: first.AddDate(0, 0, 1)}
	switch b.By {
	case "week":
		period.Until = first.AddDate(0, 0, 7)
	case "month":
		period.Until = first.AddDate(0, 1, 0)
	}
	if within != nil && within.Since.After(period.Since) {
		period.Since = within.Since
	}
	if within != nil && !within.Until.IsZero() && within.Until.Before(period.Until) {
		period.Until = within.Until
	}
	return period
}

// Part is the estimates of some of a run's rows.
type Part struct {
	// Name is a column's value, or a period's first day in UTC, as in 2026-01-31. It is
	// empty for the rows that have none.
	Name     string         `json:"name"`
	Cases    int            `json:"cases"`
	Traces   int            `json:"traces"`
	Criteria []PartRate     `json:"criteria"`
	Metrics  []MetricReport `json:"metrics"`
}

// Criterion returns the part's rate on the criterion with that name, or nil.
func (p *Part) Criterion(name string) *PartRate {
	if i := slices.IndexFunc(p.Criteria, func(r PartRate) bool { return r.Criterion == name }); i >= 0 {
		return &p.Criteria[i]
	}
	return nil
}

// PartRate is a criterion's rate in one [Part]. It is corrected as a [Slice] is.
type PartRate struct {
	Criterion string `json:"criterion"`
	estimate.Rate
	Verdicts stats.Counts `json:"verdicts"`
	// Drop and Rise are true if such a [Shift] began in the part.
	Drop bool `json:"drop"`
	Rise bool `json:"rise"`
}

// Shift is a step in a criterion's daily rate that chance does not explain.
type Shift struct {
	Criterion string `json:"criterion"`
	// Drop is false for a rise.
	Drop bool `json:"drop"`
	// On is the likeliest first day at the new rate, and Seen the day on which there was proof of it.
	On   string `json:"on"`
	Seen string `json:"seen"`
	// InLabels is true if the step was found in labels, and false if in verdicts.
	InLabels bool `json:"in_labels"`
	// Before and After are the rates of the days from and until the neighbouring changes.
	Before estimate.Rate `json:"before"`
	After  estimate.Rate `json:"after"`
}
