package web

import (
	"cmp"
	"errors"
	"html/template"
	"slices"
	"strings"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/view"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/stats"
)

func init() {
	register(feature{
		nav:   navEntry{Title: "Compare", Path: "/compare", Order: 30},
		pages: []page{{path: "/compare", template: "compare", load: loadCompare, catalog: always, keys: []string{"a", "b"}}},
		funcs: template.FuncMap{"difference": view.DifferenceFigure, "level": view.LevelFigure},
	})
}

// comparePage is B against A.
type comparePage struct {
	app.Comparison
	Menus []menu
	Swap  string
	// Untagged leads to the same comparison on cases with any tag.
	Untagged string
	// Kept are the parameters that the menus leave as they are.
	Kept []notice.Argument
	// Refusal is nil unless the runs cannot be compared.
	Refusal *refusal
	Lead    string
	Notes   []view.Remark
	Axis    axis
	// Focus is the criterion whose slices are shown.
	Focus      *estimate.Result
	Focusable  []anchor
	SliceAxis  axis
	MoreSlices moreSlices
	// Pairs leads to labelling pairs, if that would correct a difference or make it surer.
	Pairs  string
	chosen app.Comparing
}

func loadCompare(r *request) (content, error) {
	v := content{Title: "Compare"}
	asked := r.comparing()
	pair, err := r.chosenPair(&asked)
	if err != nil || slices.Contains(asked.Names, "") {
		return v, err
	}
	p := new(comparePage)
	if len(asked.Names) == 2 && asked.Names[0] == asked.Names[1] {
		p.Handles = asked.Names
		p.Runs, err = pair, invalid(errors.New("choose two different runs"))
	} else {
		p.Comparison, err = r.app.Compare(r.ctx, app.CompareRequest{Comparing: asked})
	}
	if p.Refusal, err = r.refusalOf(p.Compared, err); err != nil {
		return v, err
	}
	if err := p.offerChoices(r, asked); err != nil {
		return v, err
	}
	titles := r.runTitles(p.Runs)
	if p.Refusal == nil {
		p.describe(r)
		titles = []string{p.A.Name, p.B.Name}
	}
	v.Title, v.Detail = titles[1]+" against "+titles[0], "Case by case, on dataset "+p.Runs[1].Manifest.Dataset
	r.noteOutdated(p.Freshness)
	v.Data, v.Command = p, commandOf(p.action(asked))
	return v, nil
}

// chosenPair gives a request the names in the parameters a and b. A name that is left
// out is chosen from the latest runs, and stays empty if there is none to choose. Within
// a goal or a round the names are left to it, and no runs are returned.
func (r *request) chosenPair(asked *app.Comparing) ([]app.Run, error) {
	a, b := r.FormValue("a"), r.FormValue("b")
	if (asked.Goal != "" || asked.Round != "") && (b == "" || a != "" && a != b) {
		asked.Names = slices.DeleteFunc([]string{a, b}, func(name string) bool { return name == "" })
		return nil, nil
	}
	pair, err := r.app.ChoosePair(r.ctx, app.PairRequest{A: a, B: b, Evaluation: asked.Evaluation})
	asked.Names, asked.Evaluation = pair.Selection.Names, pair.Selection.Evaluation
	return pair.Runs[:], err
}

// action is what gives the same comparison in a terminal, where only a test on one
// measure takes a goal or a round.
func (p *comparePage) action(asked app.Comparing) notice.Action {
	action := notice.Compare.On(asked.Names...)
	for _, argument := range p.Scope {
		if argument.Option == notice.Goal || argument.Option == notice.Round {
			action.Subject = p.Handles
		} else {
			action.Arguments = append(action.Arguments, argument)
		}
	}
	return action.With(notice.Measure, asked.Measures...)
}

// offerChoices makes the menus, and the link that swaps the sides.
func (p *comparePage) offerChoices(r *request, asked app.Comparing) error {
	offered, err := r.app.RunsToCompare(r.ctx, p.Runs...)
	if err != nil {
		return err
	}
	a, b := r.runMenu("a", "A, the incumbent", offered, p.Runs[0]), r.runMenu("b", "B, the candidate", offered, p.Runs[1])
	for i, m := range []*menu{&a, &b} {
		if p.Runs[i].Row == 0 { // the last option, which only its baseline's name finds
			m.Chosen, m.Options[len(m.Options)-1] = p.Handles[i], option{p.Handles[i], p.Handles[i]}
		}
	}
	p.Menus, p.chosen = []menu{b, a, r.splitMenu()}, asked
	p.Menus[2].Chosen = strings.ToLower(asked.Split)
	p.Kept = notice.Action{}.With(notice.Goal, asked.Goal).With(notice.Round, asked.Round).
		With(notice.Tag, asked.Tags...).With(notice.Measure, asked.Measures...).Arguments
	swapped := r.URL.Query()
	swapped.Set("a", b.Chosen)
	swapped.Set("b", a.Chosen)
	p.Swap, p.Untagged = "/compare?"+swapped.Encode(), r.changed("tag", "")
	return nil
}

func (p *comparePage) bothStored() bool { return p.Runs[0].Row != 0 && p.Runs[1].Row != 0 }

// Side leads to the run of A or B, unless that is only in a baseline's file.
func (p *comparePage) Side(i int) anchor {
	return anchor{Title: []string{p.A.Name, p.B.Name}[i], Path: pathOfRun(p.Runs[i], p.Scope)}
}

// pairsToLabel leads to the pairs of a criterion that labels would help.
func (p *comparePage) pairsToLabel() string {
	if !p.bothStored() || !p.A.Complete || !p.B.Complete {
		return ""
	}
	if c, helps := estimate.PairsToLabel(p.Criteria); helps {
		return query(link("label", p.A.Run), "versus", p.B.Run, "criterion", c.Criterion)
	}
	return ""
}

func (p *comparePage) describe(r *request) {
	p.Lead, p.Notes = view.ComparisonHeadline(&p.Comparison.Comparison), view.ComparisonRemarks(&p.Comparison.Comparison)
	var differences []stats.Estimate
	var sliced []string
	for i, c := range p.Criteria {
		differences = append(differences, c.Difference)
		if c.Judged != nil {
			differences = append(differences, c.Judged.Difference)
		}
		if len(c.Slices) > 0 {
			sliced = append(sliced, c.Criterion)
			if p.Focus == nil || c.Criterion == r.FormValue("slices") {
				p.Focus = new(p.Criteria[i])
			}
		}
	}
	p.Pairs = p.pairsToLabel()
	p.Axis = differenceAxis(differences...)
	if p.Focus == nil {
		return
	}
	p.MoreSlices = r.roomForSlices(len(p.Focus.Slices))
	p.Focus.Slices = slices.SortedStableFunc(slices.Values(p.Focus.Slices), func(a, b estimate.Slice) int {
		return cmp.Compare(a.Difference.Point, b.Difference.Point)
	})[:p.MoreSlices.Shown]
	differences = nil
	for _, s := range p.Focus.Slices {
		differences = append(differences, s.Difference)
	}
	p.Focusable, p.SliceAxis = r.among("slices", p.Focus.Criterion, sliced), differenceAxis(differences...)
}

// armLevel is an arm's rate in a comparison. Where a sample of labels corrects the
// difference, Own is the judge's, and Corrected is nil unless the arm's own labels did so.
type armLevel struct {
	Own       stats.Estimate
	Corrected *stats.Estimate
}

// Levels returns the rates of A and B.
func (p *comparePage) Levels(result estimate.Result) []armLevel {
	if !result.Sampled() {
		return []armLevel{{Own: result.A}, {Own: result.B}}
	}
	return []armLevel{{result.A, result.CorrectedA}, {result.B, result.CorrectedB}}
}

// Badge gives no verdict while a run is incomplete.
func (p *comparePage) Badge(verdict stats.Verdict) badge {
	if !p.A.Complete || !p.B.Complete {
		return badge{"quiet", "none yet"}
	}
	return toned(verdict)
}

// Bar draws the deciding difference solid if labels or a check decide it, and the judge's hollow.
func (p *comparePage) Bar(result estimate.Result) bar {
	switch {
	case result.Judged != nil:
		return p.Axis.Pair(result.Judged.Difference, &result.Difference)
	case result.Basis == estimate.AsJudged:
		return p.Axis.Pair(result.Difference, nil)
	}
	return p.Axis.Bar(result.Difference)
}
