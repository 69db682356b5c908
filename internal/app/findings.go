package app

import (
	"context"
	"slices"

	"github.com/assay-eval/assay/internal/failure"
	"github.com/assay-eval/assay/notice"
)

// FindingList is a project's findings.
type FindingList struct {
	Findings []*failure.Finding `json:"findings"`
}

// Altered reports whether any finding has changed since it was frozen.
func (l FindingList) Altered() bool {
	return slices.ContainsFunc(l.Findings, func(f *failure.Finding) bool { return f.State == failure.Altered })
}

// Findings lists the findings, and checks those that are frozen.
func (a *App) Findings(ctx context.Context) (FindingList, error) {
	analysis, err := a.analysis(ctx)
	if err != nil {
		return FindingList{}, err
	}
	findings, err := analysis.Findings()
	return FindingList{findings}, err
}

// HasFindings reports whether the project has any, without reading them.
func (a *App) HasFindings() bool {
	p, err := a.Project()
	return err == nil && failure.HasFindings(p.Dir)
}

// Finding is a claim about a failure mode, with what it rests on.
type Finding struct {
	*failure.Finding
	Freshness
}

// Altered reports whether the finding has changed since it was frozen.
func (f Finding) Altered() bool { return f.State == failure.Altered }

// Finding returns the finding with a name.
func (a *App) Finding(ctx context.Context, name string) (Finding, error) {
	analysis, err := a.analysis(ctx)
	if err != nil {
		return Finding{}, err
	}
	f, err := analysis.Finding(name)
	return Finding{Finding: f}, err
}

// WriteFindingRequest makes or changes a draft finding. What it leaves empty stays as it was.
type WriteFindingRequest struct {
	Name, Claim, Mode string
	// Uncertainty stays as it was only if it is nil.
	Uncertainty *string
	// Arms names arms or runs. A new finding's default is every arm in which the mode has a prevalence.
	Arms []string
	// OnlyNew refuses to change a finding that has the name.
	OnlyNew bool
}

// WriteFinding measures a mode afresh, and writes a draft finding about it.
func (a *App) WriteFinding(ctx context.Context, request WriteFindingRequest) (Finding, error) {
	return a.changeFinding(ctx, func(analysis *failure.Analysis) (*failure.Finding, error) {
		if _, err := analysis.Finding(request.Name); err == nil && request.OnlyNew {
			return nil, notice.Errorf(notice.Exists, "there is a finding %q already: choose another name", request.Name)
		}
		arms := request.Arms
		if len(arms) == 0 {
			arms = analysis.ArmsOfDraft(request.Name)
		}
		runs, err := a.runsIfNamed(ctx, arms)
		if err != nil {
			return nil, err
		}
		return analysis.Write(ctx, failure.Claim{Name: request.Name, Claim: request.Claim, Uncertainty: request.Uncertainty, Mode: request.Mode, Runs: runs})
	})
}

// FreezeFinding closes a finding for good, if its runs still give the measurements that it states.
func (a *App) FreezeFinding(ctx context.Context, name string) (Finding, error) {
	return a.changeFinding(ctx, func(analysis *failure.Analysis) (*failure.Finding, error) { return analysis.Freeze(ctx, name) })
}

func (a *App) changeFinding(ctx context.Context, change func(*failure.Analysis) (*failure.Finding, error)) (Finding, error) {
	return editAnalysis(ctx, a, func(analysis *failure.Analysis) (Finding, error) {
		f, err := change(analysis)
		if err != nil {
			return Finding{}, err
		}
		return Finding{f, a.freshness(ctx, analysis.DrawnOn()...)}, nil
	})
}
