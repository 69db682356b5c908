package review

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dataset"
	"github.com/assay-eval/assay/internal/report/cases"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/notice"
)

// Queue is the traces of a run that no person has yet reviewed against a basis,
// in the order that finds new ways of failing soonest. It holds train and dev
// traces only, and is no random sample: what it yields is never a rate.
type Queue struct {
	Table *results.Table
	// Rows are the table's rows that wait, best first.
	Rows []int32
	// Done counts the train and dev executions that a person has reviewed.
	Done int

	// order has the reviewed rows too, since a review may be withdrawn.
	order []int32
}

// NewQueue orders a run's traces: failures, then the undecided, then the rest.
// Within each, traces that differ in verdicts, statuses or tags take turns.
func NewQueue(ctx context.Context, st *results.Store, run store.Run, basis Basis, filter results.Filter) (*Queue, error) {
	if filter.Split == evidence.Test {
		return nil, notice.Errorf(notice.Refused, "the review queue leaves out the test split, so that what is learnt from it can be measured there: use train or dev")
	}
	t, _, err := cases.ReadRun(ctx, st, run, filter, "review")
	if err != nil {
		return nil, err
	}
	return QueueOf(ctx, st.Store, t, basis)
}

// QueueOf is [NewQueue] for a table that is already loaded.
func QueueOf(ctx context.Context, st *store.Store, t *results.Table, basis Basis) (*Queue, error) {
	reviews, err := st.RunReviews(ctx, t.Run.Row)
	if err != nil {
		return nil, err
	}
	id, done, suspected := basis.ID(), map[store.Row]bool{}, map[store.Row]bool{}
	for _, r := range reviews {
		done[r.Execution] = done[r.Execution] || r.Basis == id && r.Source == evidence.ByPerson
		suspected[r.Execution] = suspected[r.Execution] || r.Verdict == evidence.ReviewFail
	}
	q := &Queue{Table: t}
	all, kinds := make([]candidate, 0, len(t.Rows)), numbering{}
	for i, row := range t.Rows {
		shared := i > 0 && t.Rows[i-1].ExecutionRow == row.ExecutionRow
		if row.ExecutionRow == 0 || row.Split == evidence.Test || shared {
			continue
		}
		c := newCandidate(t, int32(i), suspected[row.ExecutionRow], kinds)
		c.done = done[row.ExecutionRow]
		if c.done {
			q.Done++
		}
		all = append(all, c)
	}
	// Reviewed traces take their turns too, so that the order holds as it is worked through.
	for _, c := range inTurns(all) {
		q.order = append(q.order, c.row)
		if !c.done {
			q.Rows = append(q.Rows, c.row)
		}
	}
	return q, nil
}

// Next reads up to n of the waiting traces, after skipping some.
func (q *Queue) Next(ctx context.Context, st *store.Store, skip, n int) ([]cases.Case, error) {
	var list []cases.Case
	for c, err := range cases.Read(ctx, q.Table, st, q.Rows[min(max(skip, 0), len(q.Rows)):], "review") {
		if err != nil || len(list) >= n {
			return list, err
		}
		if c.Trace != nil {
			list = append(list, c)
		}
	}
	return list, nil
}

// The urgency of a trace.
const (
	failed = iota
	undecided
	unremarkable
)

type candidate struct {
	of      int64
	rank    uint64
	row     int32
	done    bool
	urgency int8
	// pattern is equal for traces with equal verdicts and statuses, and tags for equal tags.
	pattern, tags int32
	// repeat and turn count the earlier candidates of the same case, and of the same kind.
	repeat, turn int32
}

// numbering gives equal texts one number.
type numbering map[string]int32

func (n numbering) of(text string) int32 {
	number, known := n[text]
	if !known {
		number = int32(len(n))
		n[text] = number
	}
	return number
}

func newCandidate(t *results.Table, at int32, suspected bool, kinds numbering) candidate {
	row := t.Rows[at]
	c := candidate{row: at, of: row.Case, urgency: unremarkable, tags: kinds.of(strings.Join(row.Tags, "\x00")), rank: dataset.Rank(row.Case, row.Slot)}
	pattern := []byte(string(row.Status) + string(row.Capture))
	for _, column := range t.Criteria {
		outcome := column.Answer(at)
		pattern = append(pattern, byte(outcome))
		suspected = suspected || outcome == evidence.Fail
		if outcome == evidence.Unknown && column.HasJudge() {
			c.urgency = undecided
		}
	}
	if suspected || row.Status.Failed() {
		c.urgency = failed
	}
	c.pattern = kinds.of(string(pattern))
	return c
}

// inTurns takes candidates in order of case. It interleaves tags within each
// pattern, and then the patterns.
func inTurns(all []candidate) []candidate {
	var repeats [unremarkable + 1]int32
	for i := range all {
		c := &all[i]
		if i > 0 && c.of != all[i-1].of {
			clear(repeats[:])
		}
		c.repeat = repeats[c.urgency]
		repeats[c.urgency]++
	}
	order := func(a, b candidate) int {
		if by := cmp.Or(int32(a.urgency-b.urgency), a.repeat-b.repeat, a.turn-b.turn); by != 0 {
			return int(by)
		}
		return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(a.row, b.row))
	}
	slices.SortFunc(all, order)
	for _, byTags := range []bool{true, false} {
		turns := map[[3]int32]int32{}
		for i := range all {
			c := &all[i]
			kind := [3]int32{int32(c.urgency), c.pattern}
			if byTags {
				kind[2] = c.tags
			}
			c.turn = turns[kind]
			turns[kind]++
		}
		slices.SortFunc(all, order)
	}
	return all
}
