package web

import (
	"fmt"
	"html/template"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/label"
	"github.com/assay-eval/assay/notice"
)

// Every route here is blind: it shows only what the operations on queues return.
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

// blind hides what is wrong with the project's files, since that may name an arm.
func blind[T any](serve func(*request) (T, error)) func(*request) (T, error) {
	return func(r *request) (T, error) {
		if r.problem != nil {
			r.problem = notice.Errorf(notice.InvalidFile, "a blind page does not show it").Advise("%s says what it is", notice.Validate)
		}
		return serve(r)
	}
}

func (r *request) labelQueue() app.LabelQueueRequest {
	return app.LabelQueueRequest{Run: r.PathValue("run"), Versus: r.FormValue("versus"), Criterion: r.FormValue("criterion")}
}

func (r *request) labeller() label.Labeller { return label.Labeller{Name: r.Actor, Source: r.Source} }

func loadLabelRuns(r *request) (content, error) {
	choices, err := r.app.LabelChoices(r.ctx)
	return content{
		Title: "Label", Command: commandOf(notice.LabelsDraw.On()), Data: choices,
		Detail: "Answer a judge's question yourself, blind, on a random sample. Your labels correct its rate.",
	}, err
}

// labelPage is the frame in which a script shows one item after another.
type labelPage struct {
	app.LabelQueue
	Command string
	Orders  menu
	Overlap bool
}

func loadLabel(r *request) (content, error) {
	queue, err := r.app.LabelQueue(r.ctx, r.labelQueue())
	if err != nil {
		return content{}, err
	}
	p := labelPage{LabelQueue: queue, Overlap: r.FormValue("overlap") != ""}
	p.Orders = menu{Name: "order", Label: "Queue", Chosen: r.FormValue("order")}
	for _, order := range label.Orders() {
		p.Orders.Options = append(p.Orders.Options, option{string(order), fmt.Sprintf("Queue: %s", order)})
	}
	draw := notice.LabelsDraw.With(notice.Arm, "ARM").With(notice.Criterion, queue.Name)
	if queue.Versus != "" {
		draw = draw.With(notice.Versus, "OTHER")
	}
	p.Command = commandOf(draw)
	return content{Title: "Label " + queue.Name, Bare: true, Script: "label.js", Data: p}, nil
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

// Readings are the item's observations, for the template "observation".
func (item blindItem) Readings() []evidence.Observation { return readings(item.Observations) }

func readings(observations []label.Observation) (shown []evidence.Observation) {
	for _, o := range observations {
		shown = append(shown, evidence.Observation{Subject: o.Subject, After: o.After, Value: o.Value, Lost: o.Lost.String(), Visible: o.Visible})
	}
	return shown
}

func nextItems(r *request) (any, error) {
	const ahead = 5
	next, err := r.app.NextToLabel(r.ctx, app.NextToLabelRequest{
		LabelQueueRequest: r.labelQueue(),
		Request: label.Request{
			By: r.labeller(), Order: label.Order(r.FormValue("order")), N: ahead, Except: r.Form["except"], Overlap: r.FormValue("overlap") != "",
		},
	})
	if err != nil {
		return nil, err
	}
	reply := labelReply{Progress: next.Progress}
	for _, item := range next.Items {
		if item.History, err = r.app.WithAttachedTexts(r.ctx, item.History); err != nil {
			return nil, err
		}
		if item.Steps, err = r.app.WithAttachedTexts(r.ctx, item.Steps); err != nil {
			return nil, err
		}
		html, err := fragment("label-item", blindItem{item})
		if err != nil {
			return nil, err
		}
		reply.Items = append(reply.Items, drawnItem{item.Token, html})
	}
	return reply, nil
}

// answerItem saves a label, or withdraws one if the outcome is empty. It
// replies only once that is durable.
func answerItem(r *request) (any, error) {
	progress, err := r.app.AddLabel(r.ctx, app.AddLabelRequest{
		LabelQueueRequest: r.labelQueue(), By: r.labeller(), Token: r.FormValue("token"), Outcome: r.FormValue("outcome"), Note: r.FormValue("note"),
	})
	return labelReply{Progress: progress}, err
}
