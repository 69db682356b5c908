package failure

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/text/yamlfile"
	"github.com/assay-eval/assay/notice"
)

// ByJudge is the source of a note that is a judge's reason for failing a criterion.
const ByJudge evidence.Source = "judge"

// Note says what was first seen to be wrong. It is neither a cause nor a failure mode.
type Note struct {
	Text string `json:"text"`
	// Step is 0 if a judge named none.
	Step   int             `json:"step,omitzero"`
	Source evidence.Source `json:"source"`
	// By is the reviewer, the labeller, or a judge's criterion.
	By string `json:"by"`
	// Criterion is the one that a labeller failed, and empty in any other note.
	Criterion string    `json:"criterion,omitempty"`
	At        time.Time `json:"at,omitzero"`
}

// Incident is a train or dev trace that failed, with the notes on it. It is
// named by its trace, so its codes outlive a change to a note.
type Incident struct {
	ID    string         `json:"id"`
	Trace evidence.ID    `json:"trace"`
	Case  evidence.ID    `json:"case"`
	Arm   string         `json:"arm"`
	Run   string         `json:"run"`
	Split evidence.Split `json:"split"`
	// Name and Cited, the step of the first note, are set by [Analysis.Detail].
	Name  string         `json:"name,omitempty"`
	Cited *evidence.Step `json:"cited,omitempty"`
	// Notes are the reviewers' and then the labellers', oldest first. Judges' follow if there is no review.
	Notes []Note   `json:"notes"`
	Codes []string `json:"codes"`
	Memos []Memo   `json:"memos"`

	item, execution store.Row
}

// Reviewed is false for an incident that only judges have seen.
func (in *Incident) Reviewed() bool { return in.Notes[0].Source != ByJudge }

// incidents are in the order found, the reviewed ones first.
type incidents struct {
	list    []*Incident
	byTrace map[evidence.ID]*Incident
	// reviewed has every trace with a review, whose verdict stands above a judge's.
	reviewed map[evidence.ID]bool
	// passed has those that some review passes.
	passed map[evidence.ID]bool
	// cleared has those on which a label overrules a judge's FAIL, or a labeller took one back.
	cleared map[evidence.ID]bool
}

// note adds a note to the incident of a trace, which is like first if it is new.
func (a *Analysis) note(first Incident, note Note) {
	in := a.found.byTrace[first.Trace]
	if in == nil {
		in = &first
		in.ID, in.Codes, in.Memos = in.Trace.Short(), a.codebook.codesOf(in.Trace), a.codebook.traceMemos[in.Trace]
		a.found.list, a.found.byTrace[in.Trace] = append(a.found.list, in), in
	}
	if !slices.Contains(in.Notes, note) {
		in.Notes = append(in.Notes, note)
	}
}

func (a *Analysis) addReviewed() {
	a.found = incidents{
		byTrace: map[evidence.ID]*Incident{}, reviewed: map[evidence.ID]bool{}, passed: map[evidence.ID]bool{}, cleared: map[evidence.ID]bool{},
	}
	for _, r := range a.reviews {
		a.found.reviewed[r.Trace] = true
		if r.Verdict == evidence.ReviewPass {
			a.found.passed[r.Trace] = true
		}
		if r.Verdict == evidence.ReviewFail {
			a.note(Incident{
				Trace: r.Trace, Case: r.Case, Arm: r.Arm, Run: r.Run, Split: r.Split, Name: r.Name, Cited: r.Cited,
				item: r.ItemRow, execution: r.ExecutionRow,
			}, Note{Text: r.Note, Step: r.Step, Source: r.Source, By: r.Reviewer, At: r.At})
		}
	}
}

// addCoded finds the traces that have a code or are a mode's example, and that only judges failed, in whichever run they are.
func (a *Analysis) addCoded(ctx context.Context) error {
	missing := map[evidence.ID]bool{}
	for trace, codes := range a.codebook.traceCodes {
		if len(codes) > 0 {
			missing[trace] = true
		}
	}
	for _, m := range a.Modes {
		for _, example := range m.Examples {
			missing[example.Trace] = true
		}
	}
	maps.DeleteFunc(missing, func(trace evidence.ID, _ bool) bool { return a.found.reviewed[trace] || a.found.byTrace[trace] != nil })
	for _, run := range a.runs {
		if len(missing) == 0 {
			break
		}
		if err := a.addJudgedOf(ctx, run, func(trace evidence.ID) bool { return missing[trace] }); err != nil {
			return err
		}
		maps.DeleteFunc(missing, func(trace evidence.ID, _ bool) bool { return a.found.byTrace[trace] != nil || a.found.cleared[trace] })
	}
	return nil
}

// addJudged adds the unreviewed traces that judges failed in the latest runs.
func (a *Analysis) addJudged(ctx context.Context) error {
	if a.judged {
		return nil
	}
	a.judged = true
	return a.addUnreviewed(ctx, a.latest())
}

func (a *Analysis) addUnreviewed(ctx context.Context, runs []store.Run) error {
	for _, run := range runs {
		a.drawOn(run)
		if err := a.addJudgedOf(ctx, run, func(trace evidence.ID) bool { return !a.found.reviewed[trace] }); err != nil {
			return err
		}
	}
	return nil
}

// addJudgedOf reads the reasons alone, and none of the traces' text.
func (a *Analysis) addJudgedOf(ctx context.Context, run store.Run, wanted func(evidence.ID) bool) error {
	for _, graded := range run.Manifest.Criteria {
		overruled, err := a.labelledPass(ctx, run, graded.Criterion)
		if err != nil {
			return err
		}
		for failed, err := range a.store.JudgedFailures(ctx, run.Row, graded.Grading) {
			if err != nil {
				return err
			}
			if overruled[store.Cell{Execution: failed.Execution, Item: failed.Item}] {
				a.found.cleared[failed.Trace] = true
				continue
			}
			verdict := failed.Verdict
			in := Incident{
				Arm: run.Manifest.Arm, Run: run.Name, Trace: failed.Trace, Case: failed.Case, Split: failed.Split,
				item: failed.Item, execution: failed.Execution,
			}
			if verdict.Reason != "" && wanted(in.Trace) {
				a.note(in, Note{Text: verdict.Reason, Step: verdict.Step, Source: ByJudge, By: graded.Criterion.Name})
			}
		}
	}
	return nil
}

// Query chooses incidents. The zero Query takes all that were reviewed, labelled or coded.
type Query struct {
	Arm, Code, Suggestion string
	// Runs keeps the incidents that were found in these, and has Judged read them too.
	Runs    []store.Run
	Uncoded bool
	// Judged adds the unreviewed traces that judges failed in each arm's latest run.
	Judged bool
	// Search is text that a note must hold, in any letter case.
	Search string
}

// Incidents lists incidents in the order in which they were found.
func (a *Analysis) Incidents(ctx context.Context, q Query) (list []*Incident, err error) {
	var suggested map[evidence.ID]bool
	if q.Suggestion != "" {
		g, err := a.Suggestion(ctx, q.Suggestion)
		if err != nil {
			return nil, err
		}
		suggested, q.Judged = map[evidence.ID]bool{}, true
		for _, m := range g.Members {
			suggested[m.Trace] = true
		}
	}
	if q.Judged {
		// A trace that several runs share is filed under the first to be read.
		if err := a.addUnreviewed(ctx, q.Runs); err != nil {
			return nil, err
		}
		if err := a.addJudged(ctx); err != nil {
			return nil, err
		}
	}
	if q.Code != "" {
		if q.Code, err = a.codebook.find(q.Code); err != nil {
			return nil, err
		}
	}
	if arms := a.Arms(); q.Arm != "" && !slices.Contains(arms, q.Arm) {
		return nil, notice.Errorf(notice.NotFound, "no arm called %q has a run%s", q.Arm, yamlfile.Choices(q.Arm, arms))
	}
	for _, in := range a.found.list {
		if q.keeps(in) && (suggested == nil || suggested[in.Trace]) {
			list = append(list, in)
		}
	}
	return list, nil
}

func (q Query) keeps(in *Incident) bool {
	says := func(n Note) bool { return strings.Contains(strings.ToLower(n.Text), strings.ToLower(q.Search)) }
	foundIn := func(run store.Run) bool { return run.Name == in.Run }
	return (q.Runs == nil || slices.ContainsFunc(q.Runs, foundIn)) && (q.Judged || in.Reviewed() || len(in.Codes) > 0) && (q.Arm == "" || in.Arm == q.Arm) &&
		(q.Code == "" || slices.Contains(in.Codes, q.Code)) && (!q.Uncoded || len(in.Codes) == 0) &&
		(q.Search == "" || slices.ContainsFunc(in.Notes, says))
}

// Arms names those that have a run.
func (a *Analysis) Arms() (arms []string) {
	for _, run := range a.latest() {
		if !slices.Contains(arms, run.Manifest.Arm) {
			arms = append(arms, run.Manifest.Arm)
		}
	}
	return arms
}

// shortestID is the fewest digits of a trace's ID that may name it.
const shortestID = 6

func namesTrace(name string, trace evidence.ID) bool {
	digits := strings.TrimPrefix(strings.ToLower(name), "sha256:")
	return len(digits) >= shortestID && strings.HasPrefix(trace.String()[len("sha256:"):], digits)
}

// Find returns incidents by the start of their traces' IDs, or by the id of a reviewed item.
func (a *Analysis) Find(ctx context.Context, names ...string) (list []*Incident, err error) {
	for _, name := range names {
		matches := a.matching(name)
		if len(matches) == 0 {
			if err := a.addJudged(ctx); err != nil {
				return nil, err
			}
			matches = a.matching(name)
		}
		switch {
		case len(matches) == 0:
			return nil, notice.Errorf(notice.NotFound, "%q is not an incident, which is a failed trace of train or dev", name).
				Advise("%s lists them", notice.FailuresIncidents)
		case len(matches) > 1:
			return nil, notice.Errorf(notice.Ambiguous, "%q names %d incidents: give one's ID, such as %s or %s", name, len(matches), matches[0].ID, matches[1].ID)
		case !slices.Contains(list, matches[0]):
			list = append(list, matches[0])
		}
	}
	return list, nil
}

func (a *Analysis) matching(name string) (matches []*Incident) {
	for _, in := range a.found.list {
		if name != "" && in.Name == name || namesTrace(name, in.Trace) {
			matches = append(matches, in)
		}
	}
	return matches
}

// Detail fills in the names and cited steps that incidents still lack.
func (a *Analysis) Detail(ctx context.Context, list []*Incident) error {
	for _, in := range list {
		if in.Name != "" {
			continue
		}
		item, trace, err := a.read(ctx, in.item, in.execution)
		if err != nil {
			return err
		}
		in.Name = cmp.Or(item.Name, in.ID)
		if step := in.Notes[0].Step; step > 0 && step <= len(trace.Steps) {
			in.Cited = &trace.Steps[step-1]
		}
	}
	return nil
}

func (a *Analysis) read(ctx context.Context, itemRow, executionRow store.Row) (evidence.Item, evidence.Trace, error) {
	item, itemErr := a.store.Item(ctx, itemRow)
	execution, err := a.store.Execution(ctx, executionRow)
	return item, execution.Trace, errors.Join(itemErr, err)
}
