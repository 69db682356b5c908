package judge

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/text/disk"
	"github.com/assay-eval/assay/internal/text/tmpl"
)

var toolCalls = evidence.Activity{ToolCalls: true}

// byAbsence returns a verdict that rests on some step not having happened, or
// UNKNOWN if such a step may have gone unseen. Of is the kind of activity that
// the step would be, and is empty for a message.
func byAbsence(verdict evidence.Verdict, view evidence.View, of evidence.Activity) evidence.Verdict {
	if err := cannotShowAbsence(view, of); err != nil {
		return unknown("%v", err)
	}
	return verdict
}

func cannotShowAbsence(view evidence.View, of evidence.Activity) error {
	if gaps := view.StepGaps(); len(gaps) > 0 {
		return errors.New("the capture is incomplete (" + strings.Join(gaps, "; ") + "), so it cannot show that a step did not happen")
	}
	if why := view.Facts.WhyUnseen(of); why != "" {
		return errors.New(why)
	}
	if view.Facts.Has(evidence.FactFailed) {
		return errors.New("the application failed before it had finished")
	}
	return nil
}

// upTo returns the view as it stood after the turn that holds a step, for a
// verdict that later turns cannot change.
func upTo(view evidence.View, step int) evidence.View {
	view.Facts &^= evidence.FactFailed
	rest := slices.IndexFunc(view.Steps[step:], func(s evidence.Step) bool { return s.Kind == evidence.StepUser })
	if rest >= 0 {
		view.Steps = view.Steps[:step+rest]
		if view.Facts.Has(evidence.FactToolsSeenUntilLastTurn) {
			view.Facts = view.Facts.Given(toolCalls)
		}
	}
	shown := evidence.Trace{Steps: view.Steps}.Shows()
	// A call that was relayed does not show that the application reports its others.
	shown.ToolCalls = shown.ToolCalls && !view.Facts.Has(evidence.FactRelayed)
	view.Facts = view.Facts.Given(shown)
	return view
}

// activity returns the kind of activity that the finder's steps are.
func (f *finder) activity() evidence.Activity {
	return evidence.Activity{ToolCalls: f.kind == evidence.StepToolCall}
}

// onPath marks a check that says for itself what it cannot tell from part of a
// trace. It may therefore be asked about an application that failed.
func onPath(asksAbout evidence.Activity, check *Adapter) *Adapter {
	check.readsPartial, check.asksAbout = true, asksAbout
	return check
}

// mustSee returns the activity without sight of which the judge is not asked,
// because it would take what it is not shown for what did not happen.
func (a *Adapter) mustSee(criterion evidence.Criterion, view evidence.View) evidence.Activity {
	must := a.blindWithout.Or(evidence.Fields{Requires: a.needs.Requires}.Activity())
	if a.answersQuestion {
		asked := a.questionActivity(criterion)
		// The documents of a case that comes with its own are there to be read.
		asked.Retrieval = asked.Retrieval && len(view.Contexts) == 0
		must = must.Or(asked)
	}
	return must
}

// whyNotAsk says why the judge can give no verdict on a view, or returns "".
func (a *Adapter) whyNotAsk(criterion evidence.Criterion, view evidence.View) string {
	if view.Facts.Has(evidence.FactFailed) && !a.readsPartial {
		return "the application failed"
	}
	if view.Facts.Unseen().Any() {
		if why := a.sightOf(criterion, view).Facts.WhyUnseen(a.mustSee(criterion, view)); why != "" {
			return why
		}
	}
	if lacking := a.lacks(view); len(lacking) > 0 {
		return missingEvidence + strings.Join(lacking, ", ")
	}
	return ""
}

// settled returns the truth of a condition that cannot see all that it reads,
// or an [UnseenError] if what it saw does not settle that.
func (c *condition) settled(view evidence.View, vars tmpl.Vars, hidden tmpl.Hidden) (bool, error) {
	if truth, settled := c.expr.Settled(vars, hidden); settled {
		return truth, nil
	}
	if len(view.StepGaps()) > 0 {
		return false, UnseenError{errors.New(missingEvidence + "a complete capture")}
	}
	return false, UnseenError{cannotShowAbsence(view, c.expr.AsksAbout())}
}

// AsksAbout returns the kinds of activity whose being unseen may change a verdict.
func (a *Adapter) AsksAbout(criterion evidence.Criterion) evidence.Activity {
	asked := a.asksAbout.Or(a.mustSee(criterion, evidence.View{}))
	for _, part := range a.parts {
		asked = asked.Or(part.AsksAbout(criterion))
	}
	return asked
}

// byWhatWasRead withholds the verdict of a function that looked at what the
// application did not report. A FAIL stands if the turns up to its step were seen.
func byWhatWasRead(verdict evidence.Verdict, view evidence.View) evidence.Verdict {
	read := verdict.Read
	read.Retrieval = read.Retrieval && len(view.Contexts) == 0
	verdict.Read = evidence.Activity{}
	if verdict.Outcome == evidence.Fail && verdict.Step > 0 {
		view = upTo(view, verdict.Step)
		if cited := view.Steps[verdict.Step-1]; cited.Kind == evidence.StepToolCall {
			view = view.ForTools(cited.Name)
		}
	}
	if why := view.Facts.WhyUnseen(read); why != "" && verdict.Outcome != evidence.Unknown {
		return unknown("%s", why)
	}
	return verdict
}

var stepWords = regexp.MustCompile(`\b(steps|retrieved)\b`)

// namesSteps reports whether the file of a function, written as file:name, has
// the name of a part that may go unreported.
func namesSteps(dir, address string) bool {
	source, err := disk.ReadText(disk.Resolve(dir, address[:max(strings.LastIndexByte(address, ':'), 0)]))
	return err == nil && stepWords.MatchString(source)
}

// cacheIDFor keeps a function's verdicts on a partly seen trace apart from those
// that were stored before verdicts said what had been read.
func (a *Adapter) cacheIDFor(view evidence.View) evidence.ID {
	if a.namesSteps && view.Facts.Unseen().ToolCalls {
		return evidence.Hash("watched judge", a.cacheID)
	}
	return a.cacheID
}

// byDocumentsSeen withholds the verdict of a judge of documents where it may
// rest on documents that the application did not report. More of them could only
// turn a FAIL into a PASS.
func byDocumentsSeen(verdict evidence.Verdict, view evidence.View) evidence.Verdict {
	retrieval := evidence.Activity{Retrieval: true}
	noDocuments := len(view.Retrieved)+len(view.Contexts) == 0
	if why := view.Facts.WhyUnseen(retrieval); why != "" && noDocuments {
		return unknown("%sthe text of retrieved documents or of contexts, as %s", missingEvidence, why)
	}
	if verdict.Outcome == evidence.Fail && len(view.Retrieved) > 0 {
		return byAbsence(verdict, view, retrieval)
	}
	return verdict
}
