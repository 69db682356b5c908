package measure

import (
	"context"
	"regexp"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/store"
)

// Reason is why some rows have no verdict or no value.
type Reason struct {
	Text  string `json:"text"`
	Count int    `json:"count"`
}

// addReasons gives each criterion the commonest reason for its UNKNOWNs, and each
// metric that for its missing values.
func (t *Table) addReasons(ctx context.Context, st *store.Store, r *RunReport) (err error) {
	for _, c := range t.Criteria {
		if c.Judge == "" {
			continue
		}
		unknown := t.placesWhere(func(row int) bool { return c.Outcomes[row] == evidence.Unknown })
		if r.Criterion(c.Name()).UnknownReason, err = t.commonestReason(ctx, st, c.Grading, evidence.Unknown, unknown); err != nil {
			return err
		}
	}
	for _, graded := range t.Run.Manifest.Metrics {
		report, column := r.Metric(graded.Name), t.Metric(graded.Name)
		if report == nil || report.Missing == 0 || !graded.AsksAbout.Any() {
			continue
		}
		missing := t.placesWhere(func(row int) bool {
			_, measured := column.Values.At(row)
			return !measured
		})
		if report.MissingReason, err = t.commonestReason(ctx, st, graded.Grading, evidence.NotApplicable, missing); err != nil {
			return err
		}
	}
	if t.mayPassUnseen() {
		r.Notes = append(r.Notes, "An earlier assay judged this run, and took tool calls that were not reported for none. Run assay eval to judge it again.")
	}
	return nil
}

var pathCheck = regexp.MustCompile(`\b(never|called|arguments|order|max_repeats|steps)\b`)

// mayPassUnseen reports whether checks on the path were applied, under the first
// rules, to executions whose tool calls may not have been seen. A manifest of that
// time has only the checks' names to tell by.
func (t *Table) mayPassUnseen() bool {
	checksPath := func(c *CriterionColumn) bool { return pathCheck.MatchString(c.Judge) }
	if t.Run.Manifest.Rules > 0 || !slices.ContainsFunc(t.Criteria, checksPath) {
		return false
	}
	calls := t.Metric(ToolCalls)
	for row := range t.Rows {
		if _, counted := calls.Values.At(row); !counted && t.Rows[row].ExecutionRow != 0 {
			return true
		}
	}
	return false
}

// mostReasons bounds the different reasons that are counted. A model words each
// of its own anew, and one that is common is met early.
const mostReasons = 1000

func (t *Table) commonestReason(ctx context.Context, st *store.Store, grading evidence.ID, outcome evidence.Outcome, rows []place) (commonest *Reason, err error) {
	counts := map[string]int{}
	err = t.eachVerdict(ctx, st, grading, outcome, rows, func(_ int, verdict evidence.Verdict) {
		if verdict.Reason != "" && (len(counts) < mostReasons || counts[verdict.Reason] > 0) {
			counts[verdict.Reason]++
		}
	})
	for text, count := range counts {
		if commonest == nil || count > commonest.Count || count == commonest.Count && text < commonest.Text {
			commonest = &Reason{text, count}
		}
	}
	return commonest, err
}

// placesWhere lists the wanted rows that have run, in the order of the results' key.
func (t *Table) placesWhere(wanted func(row int) bool) (places []place) {
	for i, row := range t.Rows {
		if row.ExecutionRow != 0 && wanted(i) {
			places = append(places, place{int64(row.ExecutionRow), int64(row.ItemRow), int32(i)})
		}
	}
	slices.SortFunc(places, comparePlaces)
	return places
}

const selectVerdicts = `
	SELECT s.execution, s.item, v.body FROM gradings g CROSS JOIN run_rows r CROSS JOIN results s CROSS JOIN verdicts v
	WHERE g.hash = $1 AND r.run = $2 AND s.grading = g.id AND s.execution = r.execution AND s.item = r.item
		AND s.outcome = $3 AND v.id = s.verdict`

// eachVerdict visits a grading's verdicts on some rows, if they have the outcome and any text.
func (t *Table) eachVerdict(ctx context.Context, st *store.Store, grading evidence.ID, outcome evidence.Outcome, rows []place, visit func(row int, verdict evidence.Verdict)) error {
	if len(rows) == 0 {
		return nil
	}
	for scanner, err := range st.Query(ctx, selectVerdicts, grading[:], t.Run.Row, int64(outcome)) {
		var at place
		var verdict evidence.Verdict
		if err == nil {
			err = scanner.Scan(&at.execution, &at.item, store.ScanJSON(&verdict))
		}
		if err != nil {
			return err
		}
		if i, found := slices.BinarySearchFunc(rows, at, comparePlaces); found {
			visit(int(rows[i].row), verdict)
		}
	}
	return nil
}
