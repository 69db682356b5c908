package app

import (
	"cmp"
	"math"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/compare"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/notice"
)

// Comparing is what every request to compare or rank runs has.
type Comparing struct {
	Selection
	// Goal and Round, if either is set, make an arm stand for the run that they rank,
	// and supply the names that are left out.
	Goal, Round string
	// Measures are criteria or metrics. Only [App.Compare] and [App.ComparePairwise] take several.
	Measures []string
	// Better is "higher" or "lower", for a single measure. The default is its own direction.
	Better string
	// AsJudged goes by the judge even where there are labels.
	AsJudged bool
	// Detect is the smallest difference that matters, for the cases still needed.
	Detect float64
	// Purpose is what reads of the test split are logged under. The default is the operation.
	Purpose string
}

// Compared is part of every result that compares or ranks runs.
type Compared struct {
	Freshness
	// Notices name the arms of a goal or a round that were left out.
	Notices []notice.Notice `json:"notices,omitempty"`
	// Runs are those compared, in order. One that is only in a baseline's file has no Row.
	Runs []Run `json:"-"`
	// Handles name each of Runs in any further request: by its baseline if it was named so, or else by its ID.
	Handles []string `json:"-"`
	// Scope narrows a further action to the same cases.
	Scope []notice.Argument `json:"-"`
}

// loggedAs gives the request its default purpose.
func (c Comparing) loggedAs(operation notice.Operation) Comparing {
	c.Purpose = cmp.Or(c.Purpose, string(operation))
	return c
}

func (c Comparing) direction() compare.Direction {
	return compare.Direction(strings.ToLower(c.Better))
}

func (c Comparing) check() error {
	if better := c.direction(); better != "" && better != compare.Higher && better != compare.Lower {
		return notice.Errorf(notice.InvalidRequest, "%q is no direction: use %s or %s", c.Better, compare.Higher, compare.Lower)
	}
	if math.IsNaN(c.Detect) || math.IsInf(c.Detect, 0) {
		return notice.Errorf(notice.InvalidRequest, "the difference to detect is %v, and must be a number such as 0.03", c.Detect)
	}
	return nil
}

// onlyMeasure returns the measure of an operation that takes at most one. It may be empty.
func (c Comparing) onlyMeasure() (string, error) {
	if len(c.Measures) > 1 {
		return "", notice.Errorf(notice.InvalidRequest, "several measures are named").
			Advise("give one %s here; only %s takes several", notice.Measure, notice.Compare)
	}
	return cmp.Or(c.Measures...), nil
}

// scope returns the arguments that choose the same cases. The goal and the split are as resolved.
func (c Comparing) scope(goal *project.Goal, split evidence.Split) []notice.Argument {
	action := notice.Action{}.With(notice.Evaluation, c.Evaluation)
	if c.Goal != "" || c.Round != "" {
		action = action.With(notice.Goal, goal.ID).With(notice.Round, c.Round)
	}
	action = action.With(notice.Split, string(split)).With(notice.Tag, c.Tags...)
	if c.AsJudged {
		action = action.Set(notice.AsJudged)
	}
	return action.Arguments
}
