package contract

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/assay-eval/assay/gate"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/summary"
)

// Kept is an earlier decision. Its offending cases have no text.
type Kept struct {
	At       time.Time         `json:"at"`
	Decision *summary.Decision `json:"decision"`
	Report   *gate.Report      `json:"report"`
}

// keep counts the contract's tries and stores the decision. Outside a project
// there is no store, and it does nothing.
func keep(ctx context.Context, d *summary.Decision, st *store.Store) error {
	if st == nil {
		return nil
	}
	tries, others, err := st.CountGates(ctx, d.ContractID, d.ReportDigest)
	if err != nil {
		return err
	}
	d.Tries, d.Candidates = tries+1, others+1
	bare := *d
	bare.Results = slices.Clone(d.Results)
	for i, result := range d.Results {
		bare.Results[i].Cases = nil
		for _, c := range result.Cases {
			bare.Results[i].Cases = append(bare.Results[i].Cases, summary.Offender{Case: c.Case, Trace: c.Trace, Value: c.Value})
		}
	}
	kept := Kept{time.Now().UTC(), &bare, d.Report}
	return st.Write(func(tx *store.Tx) error {
		return tx.PutGate(store.NewGate{Contract: d.ContractID, Arm: d.Arm, Run: d.Run, Report: d.ReportDigest, At: kept.At, Body: kept})
	})
}

// Latest returns the last decision on each contract and arm, newest first.
func Latest(ctx context.Context, st *store.Store) ([]Kept, error) {
	latest, err := store.LatestGates[Kept](ctx, st)
	for _, kept := range latest {
		kept.Decision.Report = kept.Report
	}
	return latest, err
}

// Accepted returns nil only if the last gate of this very run, under the
// contract as it now stands, was an Accept. The contract is a name or a path.
func Accepted(ctx context.Context, at Place, contract string, run store.Run) error {
	path, err := Locate(contract, at.Project.Dir)
	if err != nil {
		return err
	}
	f, err := Load(path, at.Project)
	if err != nil {
		return err
	}
	gating := notice.Gate.On(contract).With(notice.Arm, run.Manifest.Arm)
	kept, err := store.LastGate[Kept](ctx, at.Store.Store, f.ID(), run.Name)
	if errors.Is(err, store.ErrNotFound) {
		return notice.Errorf(notice.Refused, "run %s of %q needs an Accept from contract %s, and has not been gated", run.Name, run.Manifest.Arm, f.ID()).
			Advise("run %s", gating)
	}
	if err != nil {
		return err
	}
	now, err := f.Bind(ctx, at)
	if err != nil {
		return err
	}
	switch digest, err := now.Contract.Digest(); {
	case err != nil:
		return err
	case digest != kept.Report.ContractDigest:
		return notice.Errorf(notice.OutOfDate, "contract %s has changed since run %s was gated", f.ID(), run.Name).Advise("run %s", gating)
	case kept.Report.Decision != gate.Accept:
		return notice.Errorf(notice.Refused, "contract %s rejected run %s of %q", f.ID(), run.Name, run.Manifest.Arm).Advise("see why with %s", gating)
	}
	return nil
}
