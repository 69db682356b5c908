package goal

import (
	"context"
	"time"

	"github.com/assay-eval/assay/gate"
	"github.com/assay-eval/assay/internal/contract"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/notice"
)

// GateStanding is what a goal's contract has decided.
type GateStanding struct {
	// Contract is as the goal names it, and ContractID is empty if its file cannot be read.
	Contract   string `json:"contract"`
	ContractID string `json:"contract_id"`
	// Decisions has the last on each arm, newest first.
	Decisions []GateDecision `json:"decisions"`
}

// GateDecision is the gist of a gate's decision. Arm and Run are empty for observations from a file.
type GateDecision struct {
	Arm      string        `json:"arm"`
	Run      string        `json:"run"`
	At       time.Time     `json:"at"`
	Decision gate.Decision `json:"decision"`
	// Passed counts the Requirements that were met.
	Passed         int      `json:"passed"`
	Requirements   int      `json:"requirements"`
	SevereFailures []string `json:"severe_failures"`
	// OutOfDate is true if a gate would not give the same report now, and Unchecked if that cannot be told.
	OutOfDate bool `json:"out_of_date"`
	Unchecked bool `json:"unchecked"`
}

// gateOf returns nil for a goal that links no contract. A contract that cannot be read
// is no error, so that the rest of the goal is still answered.
func (ev *Evaluator) gateOf(ctx context.Context, goal *project.Goal) (*GateStanding, error) {
	if goal.Contract == "" {
		return nil, nil
	}
	standing := &GateStanding{Contract: goal.Contract}
	file := ev.readableContract(goal.Contract)
	if file == nil {
		return standing, nil
	}
	standing.ContractID = file.ID()
	latest, err := contract.Latest(ctx, ev.store.Store)
	for _, kept := range latest {
		d := kept.Decision
		if d.ContractID != file.ID() {
			continue
		}
		stale := file.Recheck(ctx, contract.Place{Project: ev.project, Store: ev.store}, kept, ev.purpose)
		outOfDate := notice.CodeOf(stale) == notice.OutOfDate
		standing.Decisions = append(standing.Decisions, GateDecision{
			Arm: d.Arm, Run: d.Run, At: kept.At, Decision: d.Decision, Passed: d.Passed, Requirements: len(d.Results),
			SevereFailures: d.SevereFailures, OutOfDate: outOfDate, Unchecked: stale != nil && !outOfDate,
		})
	}
	return standing, err
}

func (ev *Evaluator) readableContract(name string) *contract.File {
	path, err := contract.Locate(name, ev.project.Dir)
	if err != nil {
		return nil
	}
	file, err := contract.Load(path, ev.project)
	if err != nil {
		return nil
	}
	return file
}
