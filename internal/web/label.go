package web

import (
	"errors"
	"fmt"
	"html/template"
	"slices"
	"strings"
	"time"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/label"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/view"
)

// Every route here is blind. Each is built from a [label.Item], a
// [label.Progress] or a run's ID, none of which holds a verdict or an arm.
func init() {
	register(feature{
		nav: navEntry{Title: "Label", Path: "/label", Order: 50, Writes: true},
		pages: []page{
			{path: "/label", template: "label-runs", load: blind(loadLabelRuns), writes: true},
			{path: "/label/{run}", template: "label", load: blind(loadLabel), writes: true},
		},
		actions: []action{{path: "/label/{run}/next", do: blind(nextItems)}, {path: "/label/{run}/answer", do: blind(answerItem)}},
	})
}

// blind keeps the names of arms out of the messages of a route.
func blind[T any](serve func(*request) (T, error)) func(*request) (T, error) {
	return func(r *request) (T, error) {
		if r.problem != nil {
			r.problem = errors.New("assay validate says what it is")
		}
		result, err := serve(r)
		if err == nil {
			return result, nil
		}
		message := err.Error()
		if run, missing := r.store.Run(r.ctx, r.PathValue("run")); missing == nil {
			message = strings.ReplaceAll(message, "run of "+run.Manifest.Arm, "run")
		}
		return result, &statusError{statusOf(err), errors.New(message)}
	}
}

func (r *request) blindRun(id string) (store.Run, error) {
	run, err := r.store.Run(r.ctx, id)
	if errors.Is(err, store.ErrNotFound) {
		return run, notFound("there is no run with that ID: choose one on the page Label")
	}
	if err == nil && run.State == store.RunOpen {
		err = invalid(errors.New("this run is still going or was cut short, and a sample is drawn from a whole run: label it once assay eval has finished"))
	}
	return run, err
}

func (r *request) queue() (q *label.Queue, err error) {
	options := label.Options{Criterion: r.FormValue("criterion")}
	if options.Run, err = r.blindRun(r.PathValue("run")); err != nil {
		return nil, err
	}
	if id := r.FormValue("versus"); id != "" {
		versus, err := r.blindRun(id)
		if err != nil {
			return nil, err
		}
		options.Versus = &versus
	}
	// The stamp changes when a case is forgotten.
	stamp, err := r.store.Stamp(r.ctx)
	if err != nil {
		return nil, err
	}
	key := evidence.Hash("queue", []any{stamp, options.Run, options.Versus, options.Criterion})
	q, err = r.queues.labels.get(key, func() (*label.Queue, error) { return label.Open(r.ctx, r.store, options) })
	return q, invalid(err)
}

func (r *request) labeller() label.Labeller { return label.Labeller{Name: r.Actor, Source: r.Source} }

// labelChoice is a criterion with the runs that it can be labelled on.
type labelChoice struct {
	evidence.Criterion
	Exact bool
	Runs  []blindRun
}

type blindRun struct {
	ID, Dataset string
	Created     time.Time
}

func loadLabelRuns(r *request) (content, error) {
	runs, err := r.latestRuns()
	// By ID, since the project's order would say which arm is which.
	slices.SortFunc(runs, func(a, b store.Run) int { return strings.Compare(a.Name, b.Name) })
	var choices []labelChoice
	for _, run := range runs {
		for _, c := range run.Manifest.Criteria {
			if run.State == store.RunOpen || !takesLabels(c.Criterion.Name) || c.Exact && c.Criterion.Question == "" {
				continue
			}
			at := slices.IndexFunc(choices, func(other labelChoice) bool { return other.Criterion == c.Criterion })
			if at < 0 {
				at, choices = len(choices), append(choices, labelChoice{Criterion: c.Criterion, Exact: c.Exact})
			}
			choices[at].Runs = append(choices[at].Runs, blindRun{run.Name, run.Manifest.Dataset, run.Created})
		}
	}
	return content{
		Title: "Label", Command: view.Command("labels", "draw"), Data: choices,
		Detail: "Answer a judge's question yourself, blind, on a random sample. Your labels correct its rate.",
	}, err
}

// labelPage is the frame in which a script shows one item after another.
type labelPage struct {
	evidence.Criterion
	Run, Versus, Command string
	Orders               menu
	Overlap              bool
}

func loadLabel(r *request) (content, error) {
	q, err := r.queue()
	if err != nil {
		return content{}, err
	}
	p := labelPage{Criterion: q.Criterion(), Run: r.PathValue("run"), Versus: r.FormValue("versus"), Overlap: r.FormValue("overlap") != ""}
	p.Orders = menu{Name: "order", Label: "Queue", Chosen: r.FormValue("order")}
	for _, order := range label.Orders() {
		p.Orders.Options = append(p.Orders.Options, option{string(order), fmt.Sprintf("Queue: %s", order)})
	}
	args := []string{"labels", "draw", "--arm", p.Run, "--criterion", p.Name}
	if p.Versus != "" {
		args = append(args, "--versus", p.Versus)
	}
	p.Command = view.Command(args...)
	return content{Title: "Label " + p.Name, Bare: true, Script: "label.js", Data: p}, nil
}

// labelReply answers both actions.
type labelReply struct {
	Items    []drawnItem    `json:"items"`
	Progress label.Progress `json:"progress"`
}

type drawnItem struct {
	Token string        `json:"token"`
	HTML  template.HTML `json:"html"`
}

// blindItem is an item laid out for the template "label-item".
type blindItem struct{ label.Item }

// SaysInput reports whether a step shows the input as it is.
func (item blindItem) SaysInput() bool { return says(item.Steps, item.Input) }

func nextItems(r *request) (any, error) {
	const ahead = 5
	q, err := r.queue()
	if err != nil {
		return nil, err
	}
	items, err := q.Next(r.ctx, label.Request{
		By: r.labeller(), Order: label.Order(r.FormValue("order")), N: ahead, Except: r.Form["except"], Overlap: r.FormValue("overlap") != "",
	})
	if err != nil {
		return nil, invalid(err)
	}
	var reply labelReply
	for _, item := range items {
		html, err := fragment("label-item", blindItem{item})
		if err != nil {
			return nil, err
		}
		reply.Items = append(reply.Items, drawnItem{item.Token, html})
	}
	reply.Progress, err = q.Progress(r.ctx, r.labeller())
	return reply, err
}

// answerItem saves a label, or withdraws one if the outcome is empty. It
// replies only once that is durable.
func answerItem(r *request) (any, error) {
	q, err := r.queue()
	if err != nil {
		return nil, err
	}
	token, note := r.FormValue("token"), strings.TrimSpace(r.FormValue("note"))
	switch outcome, unread := evidence.ParseOutcome(r.FormValue("outcome")); {
	case unread != nil:
		return nil, invalid(unread)
	case outcome == 0:
		err = label.Undo(r.ctx, r.store.Store, r.labeller(), token)
	default:
		if err := label.CheckAnswer(outcome, note); err != nil {
			return nil, invalid(err)
		}
		err = label.Answer(r.ctx, r.store.Store, r.labeller(), token, outcome, note)
	}
	if errors.Is(err, label.ErrUnknownToken) {
		return nil, invalid(err)
	}
	if err != nil {
		return nil, err
	}
	progress, err := q.Progress(r.ctx, r.labeller())
	return labelReply{Progress: progress}, err
}
