package web

import (
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/view"
	"github.com/assay-eval/assay/notice"
)

// The queue's routes are blind: they show only what the operations on queues return.
func init() {
	register(feature{
		nav: navEntry{Title: "Review", Path: "/review", Order: 60, Writes: true},
		pages: []page{
			{path: "/review", template: "review-runs", load: blind(loadReviewRuns), writes: true},
			{path: "/review/{run}", template: "review", load: blind(loadReview), writes: true},
		},
		actions: []action{
			{path: "/review/{run}/{trace}", do: blind(addReview)},
			{path: "/review/{run}/undo", do: blind(undoReview)},
			{path: "/review/{run}/keep", do: blind(keepReview)},
			{path: "/runs/{run}/traces/{trace}/reviews", do: addReview},
		},
	})
}

func loadReviewRuns(r *request) (content, error) {
	choices, err := r.app.ReviewChoices(r.ctx)
	return content{
		Title: "Review", Command: commandOf(notice.Review.On()), Data: choices,
		Detail: "Read whole traces and note where each first goes wrong. The queue puts failures first, varies them, and leaves out the test split.",
	}, err
}

func (r *request) reviewQueue() app.ReviewQueueRequest {
	return app.ReviewQueueRequest{Run: r.PathValue("run"), Evaluation: r.FormValue("evaluation"), Basis: r.FormValue("basis"), As: r.Source}
}

// reviewPage is one trace of a queue, or its end.
type reviewPage struct {
	app.BlindReview
	Given        []evidence.Step
	Conversation *conversation
	// Place says how far the queue has come, and the links lead through it.
	Place, First, Previous, Next string
	// Skipped counts the waiting traces before this one.
	Skipped int
	// AskedBasis is empty for the default one.
	AskedBasis   string
	BasisChoices []anchor
	// Then is the page to show once a review is saved.
	Then string
	// OnlyStep is the step to blame in a trace that has just one to blame.
	OnlyStep int
}

// SaysInput reports whether a step shows the input as it is.
func (p reviewPage) SaysInput() bool { return says(p.Trace.Steps, p.Trace.Case.Input) }

// linkTo leads to a place in the queue. The page's own address will not do, as it may name the arm.
func (p reviewPage) linkTo(basis string, skip int) string {
	return reviewLink(string(p.Queue), basis, skip)
}

func reviewLink(queue, basis string, skip int) string {
	var skipped string
	if skip > 0 {
		skipped = strconv.Itoa(skip)
	}
	return query(link("review", queue), "basis", basis, "skip", skipped)
}

func loadReview(r *request) (content, error) {
	skip, err := r.number("skip")
	if err != nil {
		return content{}, err
	}
	next, err := r.app.NextBlindReview(r.ctx, r.reviewQueue(), skip)
	if err != nil {
		return content{}, err
	}
	p := &reviewPage{BlindReview: next, AskedBasis: r.FormValue("basis")}
	p.Place = fmt.Sprintf("%s reviewed, %s waiting", view.Count(next.Done), view.Count(next.Waiting))
	if next.WithOthers > 0 {
		p.Place += fmt.Sprintf(", %s open on someone else's page", view.Count(next.WithOthers))
	}
	p.Then, p.Next = p.linkTo(p.AskedBasis, skip), p.linkTo(p.AskedBasis, skip+1)
	p.Skipped = min(skip, next.Waiting)
	if p.Skipped > 0 {
		p.Previous, p.First = p.linkTo(p.AskedBasis, p.Skipped-1), p.linkTo(p.AskedBasis, 0)
	}
	if len(next.Bases) > 1 {
		for _, basis := range next.Bases {
			p.BasisChoices = append(p.BasisChoices, anchor{basis, p.linkTo(basis, skip), basis == next.Basis.Name})
		}
	}
	v := content{Title: "End of the queue", Crumbs: []anchor{{Title: "Review", Path: "/review"}}, Command: commandOf(notice.Review.On()), Script: "review.js", Data: p}
	if next.Trace == nil {
		return v, nil
	}
	shown := evidence.Trace{Steps: next.Trace.Steps, Observations: readings(next.Trace.Observations)}
	if p.Conversation, err = r.conversation(shown); err != nil {
		return v, err
	}
	if p.Given, err = r.given(next.Trace.Case, shown.Steps); err != nil {
		return v, err
	}
	p.OnlyStep = onlyStep(shown)
	for i := range p.Conversation.Steps {
		p.Conversation.Steps[i].Pick = true
	}
	v.Title, v.Detail = "Case "+view.Excerpt(next.Trace.Name, 60), string(next.Trace.Split)+" split"
	return v, nil
}

// onlyStep returns the last step of a trace in which the application took at most one, and else 0.
func onlyStep(t evidence.Trace) int {
	if len(t.Steps)-t.Count(evidence.StepUser)-t.Count(evidence.StepSystem) > 1 {
		return 0
	}
	return len(t.Steps)
}

func addReview(r *request) (any, error) {
	verdict, err := evidence.ParseReviewVerdict(r.FormValue("verdict"))
	if err != nil {
		return nil, invalid(err)
	}
	request := app.ReviewShownRequest{ReviewQueueRequest: r.reviewQueue(), Trace: r.PathValue("trace"), BasisVersion: r.FormValue("version")}
	request.Verdict, request.Source = verdict, r.Source
	// The form sends its note and its step even where the verdict hides them.
	if verdict != evidence.ReviewPass {
		request.Note = strings.ReplaceAll(r.FormValue("note"), "\r\n", "\n")
	}
	if verdict == evidence.ReviewFail {
		if request.Step, err = r.number("step"); err != nil {
			return nil, err
		}
	}
	return localPage(r.FormValue("then")), r.app.ReviewShown(r.ctx, request)
}

// undoReview withdraws the visitor's review of a trace, and leads back to that trace.
func undoReview(r *request) (any, error) {
	trace, err := evidence.ParseID(r.FormValue("id"))
	if err != nil {
		return nil, invalid(err)
	}
	request := app.ReviewShownRequest{ReviewQueueRequest: r.reviewQueue(), Trace: trace.Short(), BasisVersion: r.FormValue("version")}
	request.Verdict, request.Source = evidence.ReviewWithdrawn, r.Source
	if err := r.app.ReviewShown(r.ctx, request); err != nil {
		return nil, err
	}
	skip, err := r.app.ReturnToReview(r.ctx, r.reviewQueue(), trace)
	if notice.CodeOf(err) == notice.Refused {
		err = nil // it is withdrawn all the same, and another will review it
	}
	return redirect(reviewLink(r.PathValue("run"), r.FormValue("basis"), skip)), err
}

// keepReview is asked now and then by a page that is open.
func keepReview(r *request) (any, error) {
	trace, err := evidence.ParseID(r.FormValue("id"))
	if err != nil {
		return nil, invalid(err)
	}
	_, err = r.app.ReturnToReview(r.ctx, r.reviewQueue(), trace)
	return outcome{}, err
}

// localPage is a redirect to an address that a form gave, kept within this site.
func localPage(address string) redirect {
	u, err := url.Parse(address)
	if err != nil {
		return "/"
	}
	return redirect((&url.URL{Path: "/" + strings.TrimLeft(u.Path, `/\`), RawQuery: u.RawQuery}).String())
}
