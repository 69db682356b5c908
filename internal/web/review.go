package web

import (
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/review"
	"github.com/assay-eval/assay/internal/view"
)

func init() {
	register(feature{
		nav: navEntry{Title: "Review", Path: "/review", Order: 60, Writes: true},
		pages: []page{
			{path: "/review", template: "review-runs", load: loadReviewRuns, writes: true},
			{path: "/review/{run}", template: "review", load: loadReview, writes: true},
		},
		actions: []action{{path: "/runs/{run}/traces/{trace}/reviews", do: addReview}},
	})
}

func loadReviewRuns(r *request) (content, error) {
	runs, err := r.latestRuns()
	return content{
		Title: "Review", Command: view.Command("review"), Data: runs,
		Detail: "Read whole traces and note where each first goes wrong. The queue puts failures first, varies them, and leaves out the test split.",
	}, err
}

func loadReview(r *request) (content, error) {
	run, err := r.run()
	if err != nil {
		return content{}, err
	}
	basis, err := review.FindBasis(r.project, r.FormValue("basis"))
	if err != nil {
		return content{}, invalid(err)
	}
	skip, err := r.number("skip")
	if err != nil {
		return content{}, err
	}
	t, err := r.store.Whole(r.ctx, run)
	if err != nil {
		return content{}, err
	}
	// The cache gives the same table for as long as it holds true.
	queue, err := r.queues.reviews.get([2]any{t, basis.ID()}, func() (*review.Queue, error) { return review.QueueOf(r.ctx, r.store.Store, t, basis) })
	if err == nil {
		queue, err = queue.Remaining(r.ctx, r.store.Store, basis)
	}
	if err != nil {
		return content{}, err
	}
	cases, err := queue.Next(r.ctx, r.store.Store, skip, 1)
	if err != nil {
		return content{}, err
	}
	p := tracePage{}
	if len(cases) > 0 {
		if p, err = r.tracePage(cases[0]); err != nil {
			return content{}, err
		}
		p.Next, p.Permalink = r.changed("skip", strconv.Itoa(skip+1)), traceLink(run.Name, p.TraceID.Short())
	}
	p.Place = fmt.Sprintf("%s reviewed, %s waiting", view.Count(queue.Done), view.Count(len(queue.Rows)))
	if skip = min(skip, len(queue.Rows)); skip > 0 {
		p.Previous = r.changed("skip", strconv.Itoa(skip-1))
	}
	v := traceView(run, p, link("runs", run.Name, "cases"))
	if v.Crumbs[0], v.Crumbs = (anchor{Title: "Review", Path: "/review"}), v.Crumbs[:2]; len(cases) == 0 {
		v.Title, v.Detail, v.Command = "End of the queue", "", view.Command("review", run.Name)
	}
	return v, nil
}

func addReview(r *request) (any, error) {
	_, c, err := r.findTrace()
	if err != nil {
		return nil, err
	}
	if c.Trace == nil {
		return nil, notFound("this evidence was deleted")
	}
	basis, err := review.FindBasis(r.project, r.FormValue("basis"))
	if err != nil {
		return nil, invalid(err)
	}
	if shown := r.FormValue("version"); shown != basis.ID().Short() {
		return nil, invalid(errors.New("the basis was edited after this page was opened: reload it, and read the new one"))
	}
	answer := review.Answer{Source: r.Source}
	if answer.Verdict, err = evidence.ParseReviewVerdict(r.FormValue("verdict")); err != nil {
		return nil, invalid(err)
	}
	if answer.Verdict != evidence.ReviewPass {
		answer.Note = strings.ReplaceAll(r.FormValue("note"), "\r\n", "\n")
	}
	if answer.Verdict == evidence.ReviewFail {
		if answer.Step, err = r.number("step"); err != nil {
			return nil, err
		}
	}
	if _, err = review.Add(r.ctx, r.store.Store, basis, *c.Trace, answer); errors.Is(err, review.ErrInvalid) {
		return nil, invalid(err)
	}
	return localPage(r.FormValue("then")), err
}

// localPage is a redirect to an address that a form gave, kept within this site.
func localPage(address string) redirect {
	u, err := url.Parse(address)
	if err != nil {
		return "/"
	}
	return redirect((&url.URL{Path: "/" + strings.TrimLeft(u.Path, `/\`), RawQuery: u.RawQuery}).String())
}
