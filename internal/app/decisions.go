package app

import (
	"context"
	"errors"
	"slices"

	"github.com/assay-eval/assay/internal/contract"
	"github.com/assay-eval/assay/internal/failure"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/text/disk"
	"github.com/assay-eval/assay/notice"
)

// PastDecision is a decision that a gate kept.
type PastDecision struct {
	contract.Kept
	// File is the name that finds its contract, or else the contract's ID.
	File string
	// Stale is nil if a gate would give the same report now. It is as in [contract.File.Recheck].
	Stale error
}

// OutOfDate reports whether the decision is known not to be what a gate would give now.
func (d PastDecision) OutOfDate() bool { return notice.CodeOf(d.Stale) == notice.OutOfDate }

// Gates is where each of a project's contracts stands.
type Gates struct {
	// Decisions has the last on each contract and arm, newest first. Their cases have no text.
	Decisions []PastDecision
	// Ungated names the contracts that have no decision.
	Ungated []string
}

// Gates lists the last decisions, and the contracts without one.
func (a *App) Gates(ctx context.Context) (gates Gates, err error) {
	h, err := a.gateHistory(ctx)
	if err != nil {
		return Gates{}, err
	}
	for _, kept := range h.latest {
		gates.Decisions = append(gates.Decisions, h.recheck(ctx, kept))
	}
	gates.Ungated = h.unreadable
	for _, file := range h.files {
		if len(h.decisionsOn(file.ID())) == 0 {
			gates.Ungated = append(gates.Ungated, disk.Stem(file.Path))
		}
	}
	slices.Sort(gates.Ungated)
	return gates, nil
}

// gateHistory is a project's contracts with the last decision on each and each arm.
type gateHistory struct {
	contract.Place
	latest []contract.Kept
	files  []*contract.File
	// unreadable names the contracts that are not among the files.
	unreadable []string
}

func (a *App) gateHistory(ctx context.Context) (h gateHistory, err error) {
	if h.Project, h.Store, err = a.open(ctx); err != nil {
		return h, err
	}
	if h.latest, err = contract.Latest(ctx, h.Store.Store); err != nil {
		return h, err
	}
	paths, err := contract.Paths(h.Project)
	for _, path := range paths {
		if file, fault := contract.Load(path, h.Project); fault == nil {
			h.files = append(h.files, file)
		} else {
			h.unreadable = append(h.unreadable, disk.Stem(path))
		}
	}
	return h, err
}

func (h gateHistory) decisionsOn(contractID string) []contract.Kept {
	return slices.DeleteFunc(slices.Clone(h.latest), func(kept contract.Kept) bool { return kept.Decision.ContractID != contractID })
}

func (h gateHistory) recheck(ctx context.Context, kept contract.Kept) PastDecision {
	id := kept.Decision.ContractID
	at := slices.IndexFunc(h.files, func(file *contract.File) bool { return file.ID() == id })
	if at < 0 {
		return PastDecision{kept, id, notice.Errorf(notice.NotFound, "the project's folder of contracts has none with the id %q that can be read", id)}
	}
	return PastDecision{kept, disk.Stem(h.files[at].Path), h.files[at].Recheck(ctx, h.Place, kept, BrowsingResults)}
}

// LastDecisionRequest asks for a decision that was made earlier.
type LastDecisionRequest struct {
	ContractID string
	// Arm points to "" for observations from a file. If it is nil, the newest decision is meant.
	Arm *string
	// WithText reads the names and reasons of the decision's cases.
	WithText bool
}

// LastDecision is a contract's last decision on one arm.
type LastDecision struct {
	PastDecision
	// Arms lists, in order, all that the contract has decided on.
	Arms []string
	// Modes has the failure mode behind each requirement's metric that has one.
	Modes map[string]string
}

// LastDecision returns a decision as it was made.
func (a *App) LastDecision(ctx context.Context, request LastDecisionRequest) (LastDecision, error) {
	h, err := a.gateHistory(ctx)
	if err != nil {
		return LastDecision{}, err
	}
	decisions := h.decisionsOn(request.ContractID)
	at := slices.IndexFunc(decisions, func(kept contract.Kept) bool { return request.Arm == nil || kept.Decision.Arm == *request.Arm })
	if at < 0 {
		what := "here"
		if len(decisions) > 0 {
			what = "on that arm or file"
		}
		return LastDecision{}, notice.Errorf(notice.NotFound, "contract %q has not been gated %s", request.ContractID, what).
			Advise("run %s", notice.Gate.On(request.ContractID).With(notice.Arm, "ARM"))
	}
	last := LastDecision{PastDecision: h.recheck(ctx, decisions[at]), Modes: map[string]string{}}
	for _, kept := range decisions {
		last.Arms = append(last.Arms, kept.Decision.Arm)
	}
	slices.Sort(last.Arms)
	modeOf := failure.ModesByMetric(h.Project.Dir)
	for _, r := range last.Decision.Results {
		if mode := modeOf(r.Metric); mode != "" {
			last.Modes[r.Metric] = mode
		}
	}
	if !request.WithText || last.Decision.Run == "" {
		return last, nil
	}
	run, err := h.Store.Run(ctx, last.Decision.Run)
	if errors.Is(err, store.ErrNotFound) {
		return last, nil // a decision outlives its run
	}
	if err != nil {
		return LastDecision{}, err
	}
	return last, last.ReadText(ctx, h.Store, run, browsingCases)
}
