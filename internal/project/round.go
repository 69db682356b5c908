package project

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/assay-eval/assay/internal/text/prose"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// Round is one step of the work on a goal: what it set out to learn, which arms
// it weighed, and what it concluded.
type Round struct {
	ID         string       `json:"round_id" jsonschema:"The file's name, without .yaml: r1, r2 and so on."`
	Goal       string       `json:"goal" jsonschema:"The goal, which is the folder's name."`
	Dataset    string       `json:"dataset" jsonschema:"The dataset that its arms run on."`
	Status     RoundStatus  `json:"status" typed:"word" jsonschema:"open or closed."`
	Opened     string       `json:"opened,omitempty" typed:"day" jsonschema:"The day on which it was opened, as YYYY-MM-DD."`
	From       string       `json:"from,omitempty" jsonschema:"The round that it follows."`
	Hypothesis string       `json:"hypothesis,omitempty" jsonschema:"What it sets out to learn."`
	Changes    []string     `json:"changes,omitempty" jsonschema:"What is different this time."`
	Baseline   string       `json:"baseline,omitempty" jsonschema:"The name of the baseline that it started from."`
	Carried    []string     `json:"carried,omitempty" jsonschema:"Arms that take part with the runs that they already have."`
	Retired    []Retirement `json:"retired,omitempty" jsonschema:"Arms that were dropped."`
	BudgetUSD  float64      `json:"budget_usd,omitzero" typed:"dollars" jsonschema:"What it is meant to cost. This is shown and not enforced."`
	Closed     string       `json:"closed,omitempty" typed:"day" jsonschema:"The day on which it was closed, as YYYY-MM-DD."`
	Conclusion string       `json:"conclusion,omitempty" jsonschema:"What it found. A closed round must have one."`
	Promoted   string       `json:"promoted,omitempty" jsonschema:"The name of the baseline that its closing made."`
	Contest    *Contest     `json:"contest,omitzero" jsonschema:"The runs that it weighed and its goal's rules, as its closing recorded them."`

	// extension is that of the file that it was read from.
	extension string
}

// RoundStatus says whether arms may still join a round.
type RoundStatus string

// The statuses of a round.
const (
	Open   RoundStatus = "open"
	Closed RoundStatus = "closed"
)

// Retirement records that an arm was dropped.
type Retirement struct {
	Arm    string `json:"arm" jsonschema:"The arm."`
	Reason string `json:"reason" jsonschema:"Why, in a sentence."`
	Date   string `json:"date" typed:"day" jsonschema:"The day, as YYYY-MM-DD."`
}

var roundName = regexp.MustCompile(`^r[1-9][0-9]{0,5}$`)

// Number is the round's place among its goal's, from 1.
func (r *Round) Number() int {
	n, _ := strconv.Atoi(strings.TrimPrefix(r.ID, "r")) // loading checks the name
	return n
}

// IsOpen reports whether arms may still join the round.
func (r *Round) IsOpen() bool { return r.Status == Open }

// Retires reports whether the round dropped an arm.
func (r *Round) Retires(arm string) bool {
	return slices.ContainsFunc(r.Retired, func(each Retirement) bool { return each.Arm == arm })
}

// File is where the round is kept, relative to the project folder.
func (r *Round) File() string {
	return RoundsFolder + "/" + r.Goal + "/" + r.ID + cmp.Or(r.extension, ".yaml")
}

// CheckSentence refuses a text of fewer than three words.
func CheckSentence(text string) error {
	if !prose.IsSentence(text) {
		return errors.New("write a sentence of three words or more")
	}
	return nil
}

func (r *Round) validate(goal, name string) error {
	faults := []error{
		namedAsFile(r.ID, name, "round_id"), yamlfile.Required(r.Dataset, "", "dataset"), yamlfile.At(oneOf(r.Status, Open, Closed), "status"),
		yamlfile.At(checkDay(r.Opened), "opened"), yamlfile.At(checkDay(r.Closed), "closed"),
	}
	if !roundName.MatchString(name) {
		faults = append(faults, yamlfile.At(errors.New("a round's file is named r1.yaml, r2.yaml and so on"), "round_id"))
	}
	if r.Goal != goal {
		faults = append(faults, yamlfile.At(fmt.Errorf("this must be the folder's name, %q, and is %q", goal, r.Goal), "goal"))
	}
	if r.BudgetUSD < 0 {
		faults = append(faults, yamlfile.At(errors.New("must not be negative"), "budget_usd"))
	}
	if err := CheckSentence(r.Conclusion); err != nil && r.Status == Closed {
		faults = append(faults, yamlfile.At(fmt.Errorf("a closed round needs a conclusion: %w", err), "conclusion"))
	}
	if r.Contest != nil {
		faults = append(faults, yamlfile.At(errors.Join(r.Contest.applyTo(Goal{}).faultsOfRules()...), "contest"))
	}
	for i, each := range r.Retired {
		fault := errors.Join(yamlfile.Required(each.Arm, "", "arm"), yamlfile.At(CheckSentence(each.Reason), "reason"),
			yamlfile.Required(each.Date, "", "date"), yamlfile.At(checkDay(each.Date), "date"))
		faults = append(faults, yamlfile.At(fault, "retired", strconv.Itoa(i)))
	}
	return errors.Join(faults...)
}

func checkDay(day string) error {
	if _, err := time.Parse(time.DateOnly, day); err != nil && day != "" {
		return fmt.Errorf("%q is no day, or could be either of two: write it as YYYY-MM-DD", day)
	}
	return nil
}
