package view

import (
	"fmt"
	"math"

	"github.com/assay-eval/assay/notice"
)

// sampleSize is how much evidence a test had. Cases in one group are not independent.
type sampleSize struct{ cases, groups int }

// grouped reports whether it is the groups, more than the cases, that limit the answer.
func (s sampleSize) grouped() bool { return s.groups > 0 && 2*s.cases >= 3*s.groups }

// limit names what limits the answer, as a sentence that leads the advice, or is empty.
func (s sampleSize) limit() string {
	if !s.grouped() {
		return ""
	}
	return fmt.Sprintf("%s in %s: add groups. ", Plural(s.cases, "case"), Plural(s.groups, "group"))
}

// independent counts what is independent in the sample.
func (s sampleSize) independent() string {
	if s.grouped() {
		return Plural(s.groups, "group")
	}
	return Plural(s.groups, "independent case")
}

// unit is what to add.
func (s sampleSize) unit() string {
	if s.grouped() {
		return "group"
	}
	return "case"
}

// inUnits turns a number of cases to add into groups like the present ones, where those are the limit.
func (s sampleSize) inUnits(cases int) int {
	if s.grouped() {
		return roughly(float64(cases) * float64(s.groups) / float64(s.cases))
	}
	return cases
}

// roughly rounds up to two digits, which is all that a forecast is good for.
func roughly(number float64) int {
	unit := math.Pow(10, max(math.Floor(math.Log10(number))-1, 0))
	return int(math.Ceil(number/unit) * unit)
}

// outOfReach reports whether so many more cases are over a hundred times the present ones.
func (s sampleSize) outOfReach(cases int) bool {
	return s.cases > 0 && cases > max(100*s.cases, 10_000)
}

// more words a number of cases to add.
func (s sampleSize) more(cases int) string {
	if s.outOfReach(cases) {
		return fmt.Sprintf("%s times as many %ss", Count(roughly(float64(cases)/float64(s.cases))), s.unit())
	}
	return Plural(s.inUnits(cases), "more "+s.unit())
}

const addAllFirst = "Add them all before you look again, since every look is another chance of a false verdict."

// lookOnce goes with all advice to add cases, which invites a look after each addition.
func lookOnce() Remark {
	return Remark{Text: addAllFirst}.advise("To stop as soon as the answer is known, compare with %s.", notice.Sequential)
}
