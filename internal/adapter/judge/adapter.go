// Package judge turns a project's judge definitions into things that answer
// criteria: exact checks, recorded verdicts, models, users' functions, and
// combinations of them.
package judge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/subprocess"
	"github.com/assay-eval/assay/internal/text/secret"
)

// Adapter is a judge that is ready to use. It implements [evidence.Judge].
type Adapter struct {
	// Name is for display: the judge's name in the project, or what it checks.
	Name string
	ID   evidence.ID
	// Versioned is false if assay cannot tell when the judge changes.
	Versioned bool
	// Exact is true for a check, which needs no labels.
	Exact bool

	// questionFirstID is zero if the order of prompts makes no difference to the ID.
	questionFirstID evidence.ID
	// ownText identifies the prompt, rubric or instructions that the user wrote for a model, if any.
	ownText      evidence.ID
	instructions string

	needs evidence.Fields
	// columns are the metadata without which there is no verdict.
	columns []string
	decide  decider
	sight   sight

	// readsPartial judges tell what was seen from what may be missing, and so can
	// be asked about an application that failed.
	readsPartial bool
	// asksAbout is the activity that such a judge looks for.
	asksAbout evidence.Activity
	// blindWithout is the activity that must have been seen for the judge to be asked.
	blindWithout evidence.Activity
	// answersQuestion judges are shown the steps, and may be asked anything about them.
	answersQuestion bool
	// activities holds the activity that each criterion asks about. It is nil if questions vary by item.
	activities *sync.Map
	// namesSteps is true of a function that may read what went unreported.
	namesSteps bool
	// withhold, if set, turns a verdict that rests on what was not seen into UNKNOWN.
	withhold func(evidence.Verdict, evidence.View) evidence.Verdict

	// restate, if set, adapts a verdict that another judge may have got by the same request.
	restate func(evidence.Verdict) evidence.Verdict

	// cached judges are worth remembering. They see only what they need, after
	// narrow, and their verdicts go through the context's Cache.
	cached bool
	narrow func(evidence.View) evidence.View
	// asksModel is true of a cached judge that puts its view in a prompt.
	asksModel bool
	// pose stands in for decide and forecast in such a judge. It returns an error if the
	// view gives nothing to ask, which is UNKNOWN.
	pose func(criterion evidence.Criterion, shown, full evidence.View) (*modelCall, error)
	// cacheID is ID, salted if the judge is unversioned.
	cacheID evidence.ID

	// code follows the files of a judge that is users' code.
	code subprocess.Codes

	// parts are the judges that this one asks.
	parts []*Adapter
	// orders are the parts of a pairwise judge.
	orders [2]*Adapter
	// forecast, if nil, is that of all the parts.
	forecast func(context.Context, evidence.Criterion, evidence.View) evidence.Usage
	ready    func() error
	close    func() error
}

type decider func(context.Context, evidence.Criterion, evidence.View) (evidence.Verdict, error)

// Needs returns the evidence that the judge reads. Its Metadata names every
// column that the judge refers to, as written, so that a column which no row
// has can be reported.
func (a *Adapter) Needs() evidence.Fields { return a.needs }

// QuestionFirstID returns the ID that the judge would have if [QuestionFirst] were the
// project's order, as it was in the first release.
func (a *Adapter) QuestionFirstID() evidence.ID { return cmp.Or(a.questionFirstID, a.ID) }

// Judge answers a criterion from the full view, of which it shows a model or a
// function only what that needs. Without required evidence the verdict is
// UNKNOWN and no call is made.
func (a *Adapter) Judge(ctx context.Context, criterion evidence.Criterion, view evidence.View) (evidence.Verdict, error) {
	if why := a.whyNotAsk(criterion, view); why != "" {
		return unknown("%s", why), nil
	}
	verdict, err := a.ask(ctx, criterion, view)
	if err == nil && a.withhold != nil {
		verdict = a.withhold(verdict, view)
	}
	return verdict, err
}

// ask gets the verdict, through the cache if it is worth remembering.
func (a *Adapter) ask(ctx context.Context, criterion evidence.Criterion, view evidence.View) (evidence.Verdict, error) {
	if leaks := a.leaksFor(view); len(leaks) > 0 {
		return a.judgeLeaked(ctx, criterion, view, leaks)
	}
	if !a.cached {
		return a.decideValidly(ctx, criterion, view)
	}
	shown := a.shown(view)
	if file := a.unseenFile(shown); file != "" {
		return unknown("%s%s", missingEvidence, file), nil
	}
	lookup, err := a.lookup(criterion, shown, view)
	if err != nil {
		return unknown("%s", secret.Scrub(err.Error())), nil
	}
	if a.asksModel {
		verdict, err := cacheIn(ctx).Through(ctx, lookup, lookup.call.send)
		if a.restate != nil {
			verdict = a.restate(verdict)
		}
		return verdict, err
	}
	return cacheIn(ctx).Through(ctx, lookup, func(ctx context.Context) ([]evidence.Verdict, error) {
		verdict, err := a.decideValidly(ctx, criterion, shown)
		return []evidence.Verdict{verdict}, err
	})
}

// lookup returns where a cached judge's verdict is kept. An error says why the view
// gives a model nothing to answer.
func (a *Adapter) lookup(criterion evidence.Criterion, shown, full evidence.View) (Lookup, error) {
	byView := func() evidence.ID {
		return evidence.VerdictKey(criterion.ID(), a.code.Cover(a.cacheIDFor(full)), shown)
	}
	if !a.asksModel {
		return Lookup{Keys: []evidence.ID{byView()}}, nil
	}
	call, err := a.pose(criterion, shown, full)
	if err != nil {
		return Lookup{}, err
	}
	lookup := call.lookup()
	if call.asker.order != MaterialFirst {
		lookup.Former = byView
	}
	return lookup, nil
}

func (a *Adapter) lacks(view evidence.View) []string {
	lacking := view.Lacks(a.needs)
	for _, column := range a.columns {
		if view.Metadata[column].IsZero() {
			lacking = append(lacking, "metadata."+column)
		}
	}
	return lacking
}

// shown returns what a cached judge sees, and so what its verdicts are kept under.
func (a *Adapter) shown(full evidence.View) evidence.View {
	view := full.Select(a.needs)
	if a.asksModel || (a.needs.Reads|a.needs.Requires)&conversationParts != 0 {
		view.Attachments = full.Files()
	}
	if a.narrow != nil {
		view = a.narrow(view)
	}
	if a.asksModel {
		view = withoutPicturesOfSteps(view)
	}
	return view
}

func (a *Adapter) decideValidly(ctx context.Context, criterion evidence.Criterion, view evidence.View) (evidence.Verdict, error) {
	verdict, err := a.decide(ctx, criterion, view)
	switch changed := a.code.Check(); {
	case changed != nil:
		return evidence.Verdict{}, changed
	case err != nil:
		return evidence.Verdict{}, err
	case !verdict.Outcome.Valid():
		return evidence.Verdict{}, fmt.Errorf("judge %s gave no verdict: it must answer PASS, FAIL or UNKNOWN", a.Name)
	case verdict.Probability != nil && !isProbability(*verdict.Probability):
		return evidence.Verdict{}, fmt.Errorf("judge %s gave the probability %v: it must be from 0 to 1", a.Name, *verdict.Probability)
	}
	if a.cached { // code may quote a key of its own
		verdict.Reason = secret.Scrub(verdict.Reason)
	}
	return verdict, nil
}

// Code returns what follows the files of all the users' code that the judge asks.
func (a *Adapter) Code() subprocess.Codes {
	code := slices.Clone(a.code)
	for _, part := range a.parts {
		code = append(code, part.Code()...)
	}
	return code
}

// Ready reports what would make every call fail, such as a key that is not set.
func (a *Adapter) Ready() error {
	for _, part := range a.parts {
		if err := part.Ready(); err != nil {
			return err
		}
	}
	if a.ready == nil {
		return nil
	}
	return a.ready()
}

// Forecast estimates what judging the view would consume, without a call. It
// leaves out what is cached, and assumes that every part of a combination is asked.
func (a *Adapter) Forecast(ctx context.Context, criterion evidence.Criterion, view evidence.View) (usage evidence.Usage) {
	if a.whyNotAsk(criterion, view) != "" {
		return usage
	}
	if a.cached {
		shown := a.shown(view)
		lookup, err := a.lookup(criterion, shown, view)
		if err != nil || cacheIn(ctx).Has(ctx, lookup) {
			return usage
		}
		if a.asksModel {
			return lookup.call.forecast(ctx)
		}
		view = shown
	}
	if a.forecast != nil {
		return a.forecast(ctx, criterion, view)
	}
	for _, part := range a.parts {
		usage = usage.Plus(part.Forecast(ctx, criterion, view))
	}
	return usage
}

// MakesOneCall reports whether the judge is one request to a model, which a forecast can read.
func (a *Adapter) MakesOneCall() bool { return a.asksModel }

// Close ends the processes that the judge started.
func (a *Adapter) Close() error {
	err := closeAll(a.parts)
	if a.close != nil {
		err = errors.Join(err, a.close())
	}
	return err
}

func closeAll(adapters []*Adapter) (err error) {
	for _, a := range adapters {
		err = errors.Join(err, a.Close())
	}
	return err
}

// free reports whether the judge answers without a model or a function.
func (a *Adapter) free() bool {
	return !a.cached && !slices.ContainsFunc(a.parts, func(part *Adapter) bool { return !part.free() })
}

// hasModel reports whether the judge, or any that it asks, is a model.
func (a *Adapter) hasModel() bool {
	return a.asksModel || slices.ContainsFunc(a.parts, (*Adapter).hasModel)
}

// identify is the recipe of every judge's ID.
func identify(kind string, settings any) evidence.ID {
	return evidence.Hash("judge", struct {
		Kind     string `json:"kind"`
		Settings any    `json:"settings"`
	}{kind, settings})
}

// composite returns a judge that asks others. Its ID covers theirs.
func composite(kind string, settings any, parts ...*Adapter) *Adapter {
	a := &Adapter{Versioned: true, Exact: true, parts: parts}
	a.readsPartial = slices.Contains([]string{"not", "all", "any", evidence.Expectations}, kind)
	ids, questionFirst, names := make([]evidence.ID, len(parts)), make([]evidence.ID, len(parts)), make([]string, len(parts))
	for i, part := range parts {
		ids[i], questionFirst[i], names[i] = part.ID, part.QuestionFirstID(), part.Name
		a.Versioned = a.Versioned && part.Versioned
		a.Exact = a.Exact && part.Exact
		a.needs = a.needs.Union(part.needs)
	}
	a.Name = kind + "(" + strings.Join(names, ", ") + ")"
	a.ID, a.questionFirstID = compositeID(kind, settings, ids), compositeID(kind, settings, questionFirst)
	return a
}

func compositeID(kind string, settings any, parts []evidence.ID) evidence.ID {
	return identify(kind, struct {
		Parts []evidence.ID `json:"parts"`
		Own   any           `json:"own,omitzero"`
	}{parts, settings})
}
