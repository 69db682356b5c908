package web

import (
	"cmp"
	"fmt"
	"html/template"
	"net/url"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/label"
	"github.com/assay-eval/assay/internal/text/prose"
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
		actions: []action{
			{path: "/label/{run}/next", do: blind(nextItems)},
			{path: "/label/{run}/answer", do: blind(answerItem)},
			{path: "/label/{run}/keep", do: blind(keepItems)},
		},
		funcs: template.FuncMap{"labelTogether": labelTogether},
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
	versus := r.FormValue("versus") // which fills r.Form
	return app.LabelQueueRequest{Run: r.PathValue("run"), Versus: versus, Criteria: r.Form["criterion"]}
}

func (r *request) labeller() label.Labeller { return label.Labeller{Name: r.Actor, Source: r.Source} }

func loadLabelRuns(r *request) (content, error) {
	choices, err := r.app.LabelChoices(r.ctx)
	return content{
		Title: "Label", Command: commandOf(notice.LabelsDraw.On()), Data: choices,
		Detail: "Answer a judge's question yourself, blind, on a random sample. Your labels correct its rate.",
	}, err
}

// labelTogether links to the page that asks several criteria of each trace.
func labelTogether(run app.LabelTogether) string {
	return withValues(link("label", string(run.Queue)), url.Values{"criterion": run.Criteria})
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
	draw := notice.LabelsDraw.With(notice.Arm, "ARM")
	var names []string
	for _, c := range queue.Criteria {
		draw, names = draw.With(notice.Criterion, c.Name), append(names, c.Name)
	}
	if queue.Versus != "" {
		draw = draw.With(notice.Versus, "OTHER")
	}
	p.Command = commandOf(draw)
	return content{Title: "Label " + prose.List(names), Bare: true, Script: "label.js", Data: p}, nil
}

// labelReply answers the actions.
type labelReply struct {
	Items   []drawnItem   `json:"items"`
	Tallies []label.Tally `json:"tallies"`
	// Lost has the tokens of items that are now someone else's.
	Lost []string `json:"lost"`
	// Reworded is [app.ToLabel.Reworded].
	Reworded bool `json:"reworded"`
}

// drawnItem is a trace to label. Tokens is [label.Asked.Tokens].
type drawnItem struct {
	// Token is the first of Tokens that is not empty.
	Token     string        `json:"token"`
	Tokens    []string      `json:"tokens"`
	HTML      template.HTML `json:"html"`
	Reference template.HTML `json:"reference"`
}

// blindItem is an item laid out for the template "label-item".
type blindItem struct {
	label.Item
	Given        []evidence.Step
	Conversation *conversation
}

// SaysInput reports whether a step shows the input as it is.
func (item blindItem) SaysInput() bool { return says(item.Steps, item.Input) }

func (r *request) drawItem(asked label.Asked) (drawn drawnItem, err error) {
	item := blindItem{Item: asked.Item}
	if item.Given, err = r.given(evidence.Case{History: item.History, Attachments: item.Attachments}, item.Steps); err != nil {
		return drawn, err
	}
	if item.Conversation, err = r.conversation(evidence.Trace{Steps: item.Steps, Observations: readings(item.Observations)}); err != nil {
		return drawn, err
	}
	if !item.Reference.IsZero() {
		if drawn.Reference, err = fragment("reference", item.Reference); err != nil {
			return drawn, err
		}
	}
	drawn.Token, drawn.Tokens = cmp.Or(asked.Tokens...), asked.Tokens
	drawn.HTML, err = fragment("label-item", item)
	return drawn, err
}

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
	reply := labelReply{Tallies: next.Tallies, Reworded: next.Reworded}
	for _, asked := range next.Items {
		item, err := r.drawItem(asked)
		if err != nil {
			return nil, err
		}
		reply.Items = append(reply.Items, item)
	}
	return reply, nil
}

// keepItems is asked now and then by a page that is open.
func keepItems(r *request) (any, error) {
	lost, err := r.app.KeepLabelItems(r.ctx, r.labeller(), r.Form["token"])
	return labelReply{Lost: lost}, err
}

// answerItem saves a label, or withdraws one if the outcome is empty. It
// replies only once that is durable.
func answerItem(r *request) (any, error) {
	tallies, err := r.app.AddLabel(r.ctx, app.AddLabelRequest{
		LabelQueueRequest: r.labelQueue(), By: r.labeller(), Token: r.FormValue("token"), Outcome: r.FormValue("outcome"), Note: r.FormValue("note"),
	})
	return labelReply{Tallies: tallies}, err
}
