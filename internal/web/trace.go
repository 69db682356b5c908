package web

import (
	"slices"
	"strconv"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/report/cases"
	"github.com/assay-eval/assay/internal/review"
	"github.com/assay-eval/assay/internal/view"
	"github.com/assay-eval/assay/notice"
)

// tracePage is one case with all that is known of it.
type tracePage struct {
	cases.Case
	Conversation *conversation
	// Beside, if there are other runs, holds this run's answer and theirs.
	Beside []answer
	// Place says where the case is in a list or a queue, and the links lead through it.
	Place, Previous, Next, Permalink string

	Basis review.Basis
	// AskedBasis is empty for the default one.
	AskedBasis string
	Bases      []anchor
	// Lacks names the evidence that the basis needs and the trace does not hold.
	Lacks []string
	// Standing holds the reviews against this version of the basis, and Earlier the others.
	Standing, Earlier []evidence.Review
	// Then is the page to show once a review is saved.
	Then string
	// OnlyStep is the step to blame in a trace that has just one to blame.
	OnlyStep int
}

// Judgeability and Correctness are the statuses that only a review can give.
func (p tracePage) Judgeability() badge {
	switch {
	case len(p.Standing) == 0 && p.Lacks != nil:
		return badge{"caution", "lacks evidence"}
	case len(p.Standing) == 0:
		return badge{"quiet", "not reviewed"}
	case !p.found(evidence.NotJudgeable):
		return badge{"good", "judgeable"}
	case p.found(evidence.ReviewPass) || p.found(evidence.ReviewFail):
		return badge{"caution", "reviewers differ"}
	}
	return badge{"caution", "not judgeable"}
}

// Correctness is described with [tracePage.Judgeability].
func (p tracePage) Correctness() badge {
	switch passed, failed := p.found(evidence.ReviewPass), p.found(evidence.ReviewFail); {
	case passed && failed:
		return badge{"caution", "reviewers differ"}
	case passed || failed:
		return toned(evidence.PassIf(passed))
	case len(p.Standing) > 0:
		return badge{"quiet", "not known"}
	}
	return badge{"quiet", "not reviewed"}
}

func (p tracePage) found(verdict evidence.ReviewVerdict) bool {
	return slices.ContainsFunc(p.Standing, func(r evidence.Review) bool { return r.Verdict == verdict })
}

// SaysInput reports whether a step shows the input as it is.
func (p tracePage) SaysInput() bool { return p.Trace != nil && says(p.Trace.Steps, p.Item.Case.Input) }

// Raw is the JSON that the command prints for the case.
func (p tracePage) Raw() (string, error) { return pretty(p.Case) }

func (r *request) tracePage(c cases.Case) (p tracePage, err error) {
	p = tracePage{Case: c, Then: r.URL.RequestURI(), AskedBasis: r.FormValue("basis")}
	if p.Basis, err = review.FindBasis(r.project, p.AskedBasis); err != nil || c.Trace == nil {
		return p, invalid(err)
	}
	p.Bases, p.Lacks = r.among("basis", p.Basis.Name, r.project.Bases.Names()), p.Basis.Lacks(c.Item, *c.Trace)
	p.Conversation = newConversation(*c.Trace)
	for i := range p.Conversation.Steps {
		p.Conversation.Steps[i].Pick = r.CanWrite
	}
	p.OnlyStep = onlyStep(*c.Trace)
	for _, v := range c.Verdicts {
		if v.Outcome == evidence.Fail {
			p.Conversation.flag(v.Step, badge{"bad", v.Criterion})
		}
	}
	for _, found := range c.Reviews {
		if found.Basis != p.Basis.ID() {
			p.Earlier = append(p.Earlier, found)
			continue
		}
		p.Standing = append(p.Standing, found)
		p.Conversation.flag(found.Step, badge{"bad", "first failure, by " + found.Reviewer})
	}
	return p, nil
}

func traceView(run app.Run, p tracePage, list string) content {
	name, detail := p.Name, []string{string(p.Split) + " split"}
	if p.Trace != nil {
		name = p.TraceID.Short()
	}
	if p.Repeat > 0 {
		detail = append(detail, "repeat "+strconv.Itoa(p.Repeat+1))
	}
	return content{
		Title: "Case " + view.Excerpt(p.Name, 60), Detail: strings.Join(append(detail, p.Item.Tags...), " · "),
		Crumbs:  []anchor{{Title: "Runs", Path: "/runs"}, {Title: run.Manifest.Arm, Path: link("runs", run.Name)}, {Title: "Cases", Path: list}},
		Command: commandOf(notice.Show.On(run.Name, name)), Script: "review.js", Data: p,
	}
}

// findTrace reads the case that the path names by its run and trace.
func (r *request) findTrace() (app.Run, cases.Case, error) {
	found, err := r.app.Trace(r.ctx, app.TraceRequest{
		Run: r.PathValue("run"), Evaluation: r.FormValue("evaluation"), Trace: r.PathValue("trace"), Key: r.FormValue("row"),
	})
	r.noteOutdated(found)
	return found.Run, found.Case, err
}

func loadTrace(r *request) (content, error) {
	run, c, err := r.findTrace()
	if err != nil {
		return content{}, err
	}
	p, err := r.tracePage(c)
	return traceView(run, p, link("runs", run.Name, "cases")), err
}

// loadCase shows the case at a place in the case table.
func loadCase(r *request) (content, error) {
	number, err := strconv.Atoi(r.PathValue("place"))
	if err != nil || number < 1 {
		return content{}, notFound("a case's place in the list is a number from 1")
	}
	place := number - 1
	table, err := r.caseTable(place, 1)
	if err != nil {
		return content{}, err
	}
	if len(table.Rows) == 0 {
		return content{}, notFound("the list has %s", view.Plural(table.Matching, "case"))
	}
	run, row := table.Runs[0], caseRows(table, true)[0]
	p, err := r.tracePage(row.Case)
	p.Place, p.Permalink = view.Count(number)+" of "+view.Count(table.Matching), row.Path
	if len(table.Runs) > 1 {
		p.Beside = row.Answers
	}
	if place > 0 {
		p.Previous = r.placeLink(run, place-1)
	}
	if place+1 < table.Matching {
		p.Next = r.placeLink(run, place+1)
	}
	return traceView(run, p, r.withQuery(link("runs", run.Name, "cases"), place/casesOnPage+1)), err
}
