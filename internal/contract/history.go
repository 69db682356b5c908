package contract

import (
	"context"
	"encoding/binary"
	"errors"
	"slices"
	"time"

	"github.com/assay-eval/assay/gate"
	"github.com/assay-eval/assay/internal/results"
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

// keptWithRows is a decision as it is stored.
type keptWithRows struct {
	Kept
	// Offending has a packed [RowSet] for each requirement that failed on a run.
	Offending map[string][]byte `json:"offending,omitempty"`
}

// keep counts the contract's tries and stores the decision. Outside a project
// there is no store, and it does nothing.
func keep(ctx context.Context, d *summary.Decision, offending map[string]RowSet, st *store.Store) error {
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
		bare.Results[i].Cases, bare.Results[i].Slices = withoutText(result.Cases), slices.Clone(result.Slices)
		for n, slice := range result.Slices {
			bare.Results[i].Slices[n].Cases = withoutText(slice.Cases)
		}
	}
	kept := keptWithRows{Kept{time.Now().UTC(), &bare, d.Report}, map[string][]byte{}}
	for id, rows := range offending {
		if kept.Offending[id], err = binary.Append(nil, binary.BigEndian, []int64(rows)); err != nil {
			return err
		}
	}
	return st.Write(func(tx *store.Tx) error {
		return tx.PutGate(store.NewGate{Contract: d.ContractID, Arm: d.Arm, Run: d.Run, Report: d.ReportDigest, At: kept.At, Body: kept})
	})
}

func withoutText(offenders []summary.Offender) (bare []summary.Offender) {
	for _, o := range offenders {
		bare = append(bare, summary.Offender{Case: o.Case, Trace: o.Trace, Row: o.Row, Value: o.Value})
	}
	return bare
}

// ReadText gives the decision's cases their names and reasons again, from its run.
func (k Kept) ReadText(ctx context.Context, st *results.Store, run store.Run, purpose string) error {
	t, err := st.Whole(ctx, run)
	for i := 0; err == nil && i < len(k.Decision.Results); i++ {
		if result := &k.Decision.Results[i]; len(result.Cases) > 0 {
			_, err = readOffenders(ctx, st.Store, t, result, purpose)
		}
	}
	return err
}

// Offending returns the rows that weighed against a requirement in a run's last gate on a contract.
func Offending(ctx context.Context, st *store.Store, contractID, requirement string, run store.Run) (RowSet, error) {
	gating := notice.Gate.On(contractID).With(notice.Arm, run.Name)
	kept, err := store.LastGate[keptWithRows](ctx, st, contractID, run.Name)
	if errors.Is(err, store.ErrNotFound) {
		return nil, notice.Errorf(notice.NotFound, "run %s has not been gated on a contract with the id %q", run.Name, contractID).Advise("run %s", gating)
	}
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(kept.Decision.Results, func(r summary.Requirement) bool { return r.ID == requirement })
	packed, listed := kept.Offending[requirement]
	switch {
	case at < 0:
		return nil, notice.Errorf(notice.NotFound, "contract %s had no requirement %q when run %s was gated: check the requirement's id, or gate the run again", contractID, requirement, run.Name)
	case !listed && kept.Decision.Results[at].Against > 0:
		return nil, notice.Errorf(notice.OutOfDate, "an earlier assay gated run %s, and kept no list of its cases", run.Name).Advise("run %s", gating)
	}
	rows := make([]int64, len(packed)/binary.Size(int64(0)))
	_, err = binary.Decode(packed, binary.BigEndian, rows)
	return rows, err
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
