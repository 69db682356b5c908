package gate

import (
	"fmt"

	"github.com/assay-eval/assay/evidence"
)

// Comparator is a requirement's typed threshold. Exactly one field is set.
// Every bound is inclusive, and a boolean takes only Equal.
type Comparator struct {
	Equal       Value        `json:"equal,omitzero"`
	AtMost      Value        `json:"at_most,omitzero"`
	AtLeast     Value        `json:"at_least,omitzero"`
	Between     *Between     `json:"between,omitzero"`
	NoWorseThan *NoWorseThan `json:"no_worse_than,omitzero"`
}

// Between is a range with both ends included.
type Between struct {
	Min Value `json:"min"`
	Max Value `json:"max"`
}

// NoWorseThan holds when the candidate trails a baseline by at most Margin.
type NoWorseThan struct {
	// Baseline is the [Table.Digest] of the baseline's per-case results.
	Baseline evidence.ID `json:"baseline"`
	// Margin is absolute: 2% allows a fall from 90% to 88%.
	Margin Value `json:"margin"`
	// Better may be left out for a pass rate (higher) and for a fail count, a
	// time or a cost (lower).
	Better Direction `json:"better,omitzero"`
}

// Direction says which way a metric improves.
type Direction string

// The directions.
const (
	Higher Direction = "higher"
	Lower  Direction = "lower"
)

// Kind returns the type of the threshold, which an observation must share.
func (c Comparator) Kind() Kind {
	if _, values := c.parts(); len(values) > 0 {
		return values[0].kind
	}
	return ""
}

// Threshold describes the comparator in words, such as "at least 95%".
func (c Comparator) Threshold() string {
	switch {
	case c.NoWorseThan != nil:
		n := c.NoWorseThan
		return fmt.Sprintf("no worse than %s by more than %s (%s is better)", n.Baseline, n.Margin, n.Better)
	case c.Between != nil:
		return fmt.Sprintf("between %s and %s", c.Between.Min, c.Between.Max)
	case !c.AtLeast.IsZero():
		return "at least " + c.AtLeast.String()
	case !c.AtMost.IsZero():
		return "at most " + c.AtMost.String()
	}
	return "exactly " + c.Equal.String()
}

// parts returns the keys that are set, and their values.
func (c Comparator) parts() (keys []string, values []Value) {
	add := func(key string, vs ...Value) { keys, values = append(keys, key), append(values, vs...) }
	if !c.Equal.IsZero() {
		add("equal", c.Equal)
	}
	if !c.AtMost.IsZero() {
		add("at_most", c.AtMost)
	}
	if !c.AtLeast.IsZero() {
		add("at_least", c.AtLeast)
	}
	if c.Between != nil {
		add("between", c.Between.Min, c.Between.Max)
	}
	if c.NoWorseThan != nil {
		add("no_worse_than", c.NoWorseThan.Margin)
	}
	return keys, values
}

func (c Comparator) validate(metric string) *InvalidError {
	keys, values := c.parts()
	if len(keys) == 0 {
		return invalid("", "has no threshold; add one of equal, at_most, at_least, between or no_worse_than")
	}
	if len(keys) > 1 {
		return invalid(keys[1], "cannot go with %s; keep one, or use between for a range", keys[0])
	}
	key, kind := keys[0], values[0].kind
	for _, v := range values {
		if err := v.Validate(); err != nil {
			return invalid(key, "%v", err)
		}
		if v.kind != kind {
			return invalid(key, "%s and %s are of different types; write each as %s", values[0], v, kind.example())
		}
	}
	switch want := aggregateOf(metric).verdictKind(); {
	case want != "" && want != kind:
		return invalid(key, "%s does not fit %s; write %s", values[0], metric, want.example())
	case kind == KindBoolean && c.Equal.IsZero():
		return invalid(key, "true and false have no order; use equal")
	case c.Between != nil && c.Between.Min.amount > c.Between.Max.amount:
		return invalid(key, "min %s is above max %s; swap them", c.Between.Min, c.Between.Max)
	case c.NoWorseThan != nil && c.NoWorseThan.Baseline.IsZero():
		return invalid(key, "names no baseline; give its digest")
	case c.NoWorseThan != nil && c.NoWorseThan.Better != Higher && c.NoWorseThan.Better != Lower:
		return invalid(key, "must say which way %s improves; set better to higher or lower", metric)
	}
	return nil
}

// canonical returns a copy that shares no memory with c and states its direction.
func (c Comparator) canonical(metric string) Comparator {
	if c.Between != nil {
		c.Between = new(*c.Between)
	}
	if c.NoWorseThan == nil {
		return c
	}
	n := *c.NoWorseThan
	switch aggregate := aggregateOf(metric); {
	case n.Better != "":
	case aggregate == PassRate:
		n.Better = Higher
	case aggregate == FailCount, n.Margin.kind == KindMilliseconds, n.Margin.kind == KindMicrounits:
		n.Better = Lower
	}
	c.NoWorseThan = &n
	return c
}

// span is an inclusive range of amounts. An open end is -maxAmount or maxAmount.
type span struct{ low, high int64 }

func (s span) contains(inner span) bool { return s.low <= inner.low && inner.high <= s.high }

// accepted returns the amounts that pass: values, or for NoWorseThan differences.
func (c Comparator) accepted() span {
	switch {
	case c.NoWorseThan != nil && c.NoWorseThan.Better == Higher:
		return span{-c.NoWorseThan.Margin.amount, maxAmount}
	case c.NoWorseThan != nil:
		return span{-maxAmount, c.NoWorseThan.Margin.amount}
	case c.Between != nil:
		return span{c.Between.Min.amount, c.Between.Max.amount}
	case !c.AtLeast.IsZero():
		return span{c.AtLeast.amount, maxAmount}
	case !c.AtMost.IsZero():
		return span{-maxAmount, c.AtMost.amount}
	}
	return span{c.Equal.amount, c.Equal.amount}
}

// worstEnd returns the end of known, a range that holds the true amount, that
// does the candidate least good. It fails if either end would.
func (s span) worstEnd(known span) int64 {
	if s.high == maxAmount || known.low < s.low {
		return known.low
	}
	return known.high
}
