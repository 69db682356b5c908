package app

import (
	"context"
	"strings"

	"github.com/assay-eval/assay/internal/failure"
	"github.com/assay-eval/assay/internal/runner"
	"github.com/assay-eval/assay/notice"
)

// CodeList is the codes in use, the most used first.
type CodeList struct {
	Codes []failure.Code `json:"codes"`
}

// Codes lists the codes with their memos.
func (a *App) Codes(ctx context.Context) (CodeList, error) {
	analysis, err := a.analysis(ctx)
	if err != nil {
		return CodeList{}, err
	}
	return CodeList{analysis.Codes()}, nil
}

// CodeHistory is what was done with codes, oldest first.
type CodeHistory struct {
	Events []failure.Event `json:"history"`
}

// CodeHistory returns the history of a code and of those merged into it, or
// of all codes if the name is empty.
func (a *App) CodeHistory(ctx context.Context, code string) (CodeHistory, error) {
	analysis, err := a.analysis(ctx)
	if err != nil {
		return CodeHistory{}, err
	}
	events, err := analysis.History(code)
	return CodeHistory{events}, err
}

// CodeInFull is a code with its history and one page of its incidents.
type CodeInFull struct {
	Code    failure.Code
	History []failure.Event
	Excerpts
}

// Code returns a code, by any name that was merged into it.
func (a *App) Code(ctx context.Context, name string, paging Paging) (result CodeInFull, _ error) {
	analysis, err := a.analysis(ctx)
	if err != nil {
		return result, err
	}
	if result.Code, _, err = analysis.Code(ctx, name); err != nil {
		return result, err
	}
	if result.History, err = analysis.History(name); err != nil {
		return result, err
	}
	result.Excerpts, err = a.excerptsIn(ctx, analysis, IncidentsRequest{Query: failure.Query{Code: name}, Paging: paging})
	return result, err
}

// Coding is the event that an operation added to the history of codes.
type Coding struct {
	failure.Event
	Freshness
}

func (a *App) changeCodes(ctx context.Context, change func(*failure.Analysis) (failure.Event, error)) (Coding, error) {
	analysis, err := a.analysis(ctx)
	if err != nil {
		return Coding{}, err
	}
	event, err := change(analysis)
	if err != nil {
		return Coding{}, err
	}
	drafts, err := analysis.Refresh(ctx)
	for _, m := range drafts {
		a.notify(notice.New(notice.OutOfDate, m.Name, "The failure mode %s is a draft again. %s", m.Name, strings.Join(m.Changes, " ")).
			Advise("Read it with %s", notice.FailuresShow.On(m.Name)))
	}
	return Coding{event, a.freshness(ctx, analysis.DrawnOn()...)}, err
}

// AttachCode gives a code, new or not, to incidents.
func (a *App) AttachCode(ctx context.Context, code string, incidents []string) (Coding, error) {
	return a.changeCodes(ctx, func(in *failure.Analysis) (failure.Event, error) { return in.Attach(ctx, code, incidents) })
}

// DetachCode takes a code from incidents.
func (a *App) DetachCode(ctx context.Context, code string, incidents []string) (Coding, error) {
	return a.changeCodes(ctx, func(in *failure.Analysis) (failure.Event, error) { return in.Detach(ctx, code, incidents) })
}

// MergeCode moves a code's incidents and memos to another, which renames it if the other is new.
func (a *App) MergeCode(ctx context.Context, code, into string) (Coding, error) {
	return a.changeCodes(ctx, func(in *failure.Analysis) (failure.Event, error) { return in.Merge(ctx, code, into) })
}

// PlanMerge says what [App.MergeCode] would do.
func (a *App) PlanMerge(ctx context.Context, code, into string) (failure.MergePlan, error) {
	analysis, err := a.analysis(ctx)
	if err != nil {
		return failure.MergePlan{}, err
	}
	return analysis.PlanMerge(code, into)
}

// SplitCode moves some of a code's incidents to another code.
func (a *App) SplitCode(ctx context.Context, code, into string, incidents []string) (Coding, error) {
	return a.changeCodes(ctx, func(in *failure.Analysis) (failure.Event, error) { return in.Split(ctx, code, into, incidents) })
}

// WriteMemo writes a memo on a code, or else on the incident of that name.
func (a *App) WriteMemo(ctx context.Context, on, text string) (Coding, error) {
	return a.changeCodes(ctx, func(in *failure.Analysis) (failure.Event, error) { return in.Memo(ctx, on, text) })
}

// SuggestCodesRequest chooses the notes, and what groups them. The zero request
// takes every incident without a code, and calls nothing.
type SuggestCodesRequest struct {
	Arm string
	// All takes in the incidents that have a code too.
	All bool
	// ReviewsOnly leaves out the judges' reasons.
	ReviewsOnly bool
	// Embedder and Chat name the project's models. At most one may be set.
	Embedder, Chat string
	Calls
}

// SuggestedCodes is the codes that a machine proposes.
type SuggestedCodes struct {
	failure.Suggestions
	Freshness
}

// SuggestCodes groups notes into proposed codes, in place of those that were waiting.
func (a *App) SuggestCodes(ctx context.Context, request SuggestCodesRequest) (result SuggestedCodes, _ error) {
	analysis, err := a.analysis(ctx)
	if err != nil {
		return result, err
	}
	suggest := func(ctx context.Context, r *runner.Runner) (err error) {
		result.Suggestions, err = analysis.Suggest(ctx, failure.SuggestOptions{
			Arm: request.Arm, All: request.All, ReviewsOnly: request.ReviewsOnly, Embedder: request.Embedder, Chat: request.Chat, Runner: r,
		})
		return err
	}
	if request.Embedder == "" && request.Chat == "" {
		err = suggest(ctx, nil)
	} else {
		err = a.withCalls(ctx, request.Calls, runner.Options{}, suggest)
	}
	if err != nil {
		return result, err
	}
	result.Freshness = a.freshness(ctx, analysis.DrawnOn()...)
	return result, nil
}

// WaitingSuggestions is what nobody has yet accepted or dismissed.
type WaitingSuggestions struct {
	Waiting []failure.Suggestion
	// Codes are those that a suggestion could be accepted as.
	Codes []failure.Code
}

// WaitingSuggestions lists the suggestions that wait for a person.
func (a *App) WaitingSuggestions(ctx context.Context) (WaitingSuggestions, error) {
	analysis, err := a.analysis(ctx)
	if err != nil {
		return WaitingSuggestions{}, err
	}
	waiting, err := analysis.Waiting(ctx)
	return WaitingSuggestions{waiting, analysis.Codes()}, err
}

// AcceptSuggestionRequest confirms a suggested code.
type AcceptSuggestionRequest struct {
	Suggestion string
	// As is the code to give, new or not. The default is the suggested name.
	As string
	// Except names the incidents that do not belong.
	Except []string
}

// AcceptSuggestion gives a suggestion's code to its incidents.
func (a *App) AcceptSuggestion(ctx context.Context, request AcceptSuggestionRequest) (Coding, error) {
	return a.changeCodes(ctx, func(in *failure.Analysis) (failure.Event, error) {
		return in.Accept(ctx, request.Suggestion, request.As, request.Except)
	})
}

// DismissSuggestion drops a suggestion, and returns it.
func (a *App) DismissSuggestion(ctx context.Context, id string) (failure.Suggestion, error) {
	analysis, err := a.analysis(ctx)
	if err != nil {
		return failure.Suggestion{}, err
	}
	return analysis.Dismiss(ctx, id)
}
