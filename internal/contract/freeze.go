package contract

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/gate"
	"github.com/assay-eval/assay/internal/baseline"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/text/disk"
	"github.com/assay-eval/assay/internal/text/secret"
	"github.com/assay-eval/assay/internal/text/yamlfile"
	"github.com/assay-eval/assay/notice"
)

// Lock is a frozen contract, kept in a file beside it.
type Lock struct {
	// History has each freezing, oldest first. The last is the present one.
	History []Freezing `json:"history"`
	Bound
}

// Freezing records one version of a contract.
type Freezing struct {
	Digest evidence.ID `json:"digest"`
	At     time.Time   `json:"at"`
	By     string      `json:"by"`
	Reason string      `json:"reason,omitempty"`
	// Changes are those from the version before.
	Changes gate.Changes `json:"changes,omitempty"`
}

// LockPath is where the contract's lock is kept.
func (f *File) LockPath() string {
	return strings.TrimSuffix(f.Path, filepath.Ext(f.Path)) + ".lock.json"
}

// Lock reads the contract's lock, which is nil if it was never frozen.
func (f *File) Lock() (*Lock, error) {
	content, err := os.ReadFile(f.LockPath())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	lock := new(Lock)
	if err == nil {
		err = json.Unmarshal(bytes.TrimPrefix(content, []byte("\ufeff")), lock, json.RejectUnknownMembers(true))
	}
	if err == nil {
		err = lock.check()
	}
	if err != nil {
		return nil, &yamlfile.Error{File: f.LockPath(), Err: fmt.Errorf("the lock is damaged (%w): restore it from version control", err)}
	}
	return lock, nil
}

func (l *Lock) check() error {
	if len(l.Cases)%caseEntrySize != 0 {
		return errors.New("its list of cases is cut short")
	}
	digest, err := l.Contract.Digest()
	if err == nil && (len(l.History) == 0 || l.History[len(l.History)-1].Digest != digest || l.Policy != nil && l.Policy.Digest() != l.Contract.Policy) {
		return errors.New("its contract is not the one that was frozen")
	}
	return err
}

func listed(changes gate.Changes) (text string) {
	for _, change := range changes {
		text += "\n  " + change.String()
	}
	return text
}

// refuseDrift refuses a contract that is no longer the one that was frozen.
func (f *File) refuseDrift(ctx context.Context, st *store.Store, lock *Lock, now *Bound) error {
	if lock == nil {
		return nil
	}
	drift, err := Compare(ctx, st, &lock.Bound, now)
	if err != nil || len(drift.Changes) == 0 {
		return err
	}
	freeze := notice.ContractFreeze.On(f.Path)
	if drift.Loosened > 0 {
		freeze = freeze.With(notice.Reason, "WHY")
	}
	return notice.Errorf(notice.OutOfDate, "contract %s has drifted since it was frozen:%s%s", f.ID(), listed(drift.Changes), now.explainReordering(&lock.Bound)).
		Advise("Undo the change, or have it reviewed and run %s", freeze)
}

// Frozen is the result of freezing a contract.
type Frozen struct {
	ContractID string      `json:"contract_id"`
	Digest     evidence.ID `json:"contract_digest"`
	Policy     evidence.ID `json:"policy_digest"`
	Lock       string      `json:"lock"`
	// Version counts the contract's freezings. Unchanged is true if none was added.
	Version   int  `json:"version"`
	Unchanged bool `json:"unchanged"`
	Comparison
	Warnings []string `json:"warnings"`
	// Outlook is nil without a baseline to go by.
	Outlook *Outlook `json:"outlook"`
}

// Freeze writes the contract's digests beside it. A loosening needs a reason.
func (f *File) Freeze(ctx context.Context, at Place, reason string) (*Frozen, error) {
	lock, err := f.Lock()
	if err != nil {
		return nil, err
	}
	now, err := f.bindNow(ctx, at, lock)
	if err != nil {
		return nil, err
	}
	frozen := &Frozen{ContractID: f.ID(), Lock: f.LockPath()}
	if lock == nil {
		lock = new(Lock)
	} else if frozen.Comparison, err = Compare(ctx, at.store(), &lock.Bound, now); err != nil {
		return nil, err
	}
	if err := baseline.CheckReason(reason); err != nil && frozen.Loosened > 0 {
		return nil, notice.Errorf(notice.Refused, "this loosens contract %s:%s%s\nTo go on, %w", f.ID(), listed(frozen.Changes.Loosenings()), now.explainReordering(&lock.Bound), err)
	}
	if frozen.Digest, err = now.Contract.Digest(); err != nil {
		return nil, err
	}
	if frozen.Warnings, err = f.warnOfFloors(ctx, at, now); err != nil {
		return nil, err
	}
	outlook, undecidable, err := f.foresee(ctx, at, now)
	if err != nil {
		return nil, err
	}
	frozen.Outlook, frozen.Warnings = outlook, append(frozen.Warnings, undecidable...)
	frozen.Policy, frozen.Version = now.Contract.Policy, len(lock.History)
	frozen.Unchanged = frozen.Version > 0 && len(frozen.Changes) == 0
	switch {
	case !frozen.Unchanged:
		frozen.Version++
		lock.History = append(lock.History, Freezing{frozen.Digest, time.Now().UTC().Truncate(time.Second), store.Actor(ctx), secret.Scrub(reason), frozen.Changes})
	case now.Policy != nil && len(lock.Cases) == 0:
		frozen.Warnings = append(frozen.Warnings, "The lock now lists its cases, so that adding others needs no reason. Commit "+frozen.Lock+".")
	default:
		return frozen, nil
	}
	if now.Policy != nil {
		items, err := at.Store.DatasetIDs(ctx, now.Policy.Dataset)
		if err != nil {
			return nil, err
		}
		now.Cases = listCases(items)
	}
	lock.Bound = *now
	content, err := json.Marshal(lock, jsontext.WithIndent("  "), json.Deterministic(true))
	if err != nil {
		return nil, err
	}
	return frozen, disk.WriteFile(f.LockPath(), append(content, '\n'))
}

// warnOfFloors names each floor that leaves the dataset under a tenth to spare.
func (f *File) warnOfFloors(ctx context.Context, at Place, now *Bound) (warnings []string, err error) {
	if now.Policy == nil {
		return nil, nil
	}
	if err := f.checkMetrics(at.Project, f.Evaluation); err != nil {
		return nil, err
	}
	rows, err := at.Store.DatasetTags(ctx, now.Policy.Dataset, now.Policy.Split)
	if err != nil {
		return nil, err
	}
	for _, r := range now.Contract.Requirements {
		cases, slice := smallestSlice(rows, r)
		where := "the dataset"
		if slice != "" {
			where = "the slice " + slice
		}
		switch spare := cases - r.MinCases; {
		case spare < 0:
			warnings = append(warnings, fmt.Sprintf("%s can never pass: it needs %d cases, and %s has %d.", r.ID, r.MinCases, where, cases))
		case spare*10 < r.MinCases:
			warnings = append(warnings, fmt.Sprintf("%s needs %d cases, and %s has %d: it fails if %d or more are UNKNOWN or do not apply.", r.ID, r.MinCases, where, cases, spare+1))
		}
	}
	return warnings, nil
}

// smallestSlice counts the cases of the smallest set that a requirement must hold for.
func smallestSlice(rows []store.TaggedCase, r gate.Requirement) (cases int64, name string) {
	counts, last := map[string]int64{}, map[string]int64{}
	for _, row := range rows {
		for _, slice := range r.SlicesOf(row.Tags) {
			if counts[slice] == 0 || last[slice] != row.Key {
				counts[slice], last[slice] = counts[slice]+1, row.Key
			}
		}
	}
	for slice, n := range counts {
		if cases == 0 || n < cases || n == cases && slice < name {
			cases, name = n, slice
		}
	}
	if name == "" {
		name = strings.TrimSpace(r.Population + " " + r.Slice)
	}
	return cases, name
}

// Drift compares the contract as it now stands with itself as it was frozen. It is
// false if the contract was never frozen.
func (f *File) Drift(ctx context.Context, at Place) (_ Comparison, frozen bool, _ error) {
	lock, err := f.Lock()
	if err != nil || lock == nil {
		return Comparison{}, false, err
	}
	now, err := f.bindNow(ctx, at, lock)
	if err != nil {
		return Comparison{}, true, err
	}
	changes, err := Compare(ctx, at.store(), &lock.Bound, now)
	return changes, true, err
}

// Since compares the contract with an earlier one.
func (f *File) Since(ctx context.Context, at Place, earlier *File) (Comparison, error) {
	before, err := earlier.Bind(ctx, at)
	if err != nil {
		return Comparison{}, err
	}
	after, err := f.Bind(ctx, at)
	if err != nil {
		return Comparison{}, err
	}
	return Compare(ctx, at.store(), before, after)
}
