package web

import (
	"cmp"
	"html/template"
	"strings"

	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/report/cases"
	"github.com/assay-eval/assay/internal/view"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/summary"
)

func init() {
	register(feature{
		nav: navEntry{Title: "Gates", Path: "/gates", Order: 90},
		pages: []page{
			{path: "/gates", template: "gates", load: loadGates, catalog: always},
			{path: "/gates/{contract}", template: "gate", load: loadGate, catalog: always, keys: []string{"arm", "from"}},
		},
		funcs: template.FuncMap{"observed": view.Observed, "atFault": view.AtFault, "decisionPath": decisionPath},
	})
}

func loadGates(r *request) (content, error) {
	gates, err := r.app.Gates(r.ctx)
	return content{Title: "Gates", Detail: "The last decision on each contract and arm", Data: gates}, err
}

// decisionPath leads to a contract's last decision on an arm, or on a file if the arm is empty.
func decisionPath(contractID, arm string) string {
	if arm == "" {
		return query(link("gates", contractID), "from", "file")
	}
	return query(link("gates", contractID), "arm", arm)
}

// gatePage is a decision as it was made.
type gatePage struct {
	*summary.Decision
	Past app.PastDecision
	Lead string
	// Results are worst first.
	Results []summary.Requirement
	Arms    []anchor
	// Modes names the failure mode behind each metric that has one.
	Modes  map[string]string
	static bool
}

// offenders is what weighs against a requirement or one of its slices.
type offenders struct {
	// Finding is empty for a whole requirement.
	Finding string
	Rows    []offenderRow
	// All leads to every one of them. It has no path if they were not kept.
	All anchor
}

type offenderRow struct {
	summary.Offender
	Title, Path string
}

// Parts lays out a failed requirement: each slice that fails, or else all its cases.
func (p gatePage) Parts(r summary.Requirement) (parts []offenders) {
	if r.Slices == nil {
		return []offenders{{Rows: p.rows(r, r.Cases)}}
	}
	for _, slice := range r.Slices {
		parts = append(parts, offenders{view.SliceFinding(r, slice), p.rows(r, slice.Cases), listingAnchor(slice.Listing, slice.Against)})
	}
	return parts
}

// All leads to everything that weighs against a requirement.
func (p gatePage) All(r summary.Requirement) anchor { return listingAnchor(r.Listing, r.Against) }

func listingAnchor(listing *notice.Action, against int) (a anchor) {
	if listing != nil {
		a.Path = casesPath(listing.Subject, *listing)
	}
	if listing != nil || against > 0 {
		a.Title = strings.TrimSuffix(sentence(view.ListingWords(against)), ".")
	}
	return a
}

func (p gatePage) rows(r summary.Requirement, list []summary.Offender) (rows []offenderRow) {
	var criterion string
	if r.Listing != nil && !p.static { // a catalog has one page for each trace
		criterion = r.Listing.Value(notice.Criterion)
	}
	for _, o := range list {
		row := offenderRow{Offender: o, Title: cmp.Or(o.Name, o.Trace.Short())}
		if row.Title == o.Trace.Short() && o.Input != "" { // its item has no id
			row.Title, row.Input = gist(o.Input, 80), ""
		}
		if o.Name != "" {
			row.Path = query(traceLink(p.Run, o.Trace.Short()), "row", cases.ShortKey(o.Row), "criterion", criterion)
		}
		rows = append(rows, row)
	}
	return rows
}

func loadGate(r *request) (content, error) {
	asked := app.LastDecisionRequest{ContractID: r.PathValue("contract"), WithText: r.Text}
	if query := r.URL.Query(); query.Has("arm") || query.Has("from") {
		asked.Arm = new(query.Get("arm"))
	}
	last, err := r.app.LastDecision(r.ctx, asked)
	if err != nil {
		return content{}, err
	}
	d := last.Decision
	view.SpellDecision(d, view.Commands{})
	p := gatePage{Decision: d, Past: last.PastDecision, Lead: view.GateAnswer(d), Results: view.WorstFirst(d.Results), Modes: last.Modes, static: r.Static}
	for _, arm := range last.Arms {
		p.Arms = append(p.Arms, anchor{cmp.Or(arm, "from a file"), decisionPath(d.ContractID, arm), arm == d.Arm})
	}
	again := notice.Gate.On(last.File).With(notice.Arm, d.Run)
	if d.Run == "" {
		again = again.With(notice.Observations, "FILE")
	}
	return content{
		Title: d.ContractID, Detail: "Decided " + view.When(last.At), Crumbs: []anchor{{Title: "Gates", Path: "/gates"}},
		Command: commandOf(again), Data: p,
	}, nil
}
