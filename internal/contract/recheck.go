package contract

import (
	"context"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/text/disk"
	"github.com/assay-eval/assay/notice"
)

// Recheck returns nil if gating a decision's arm now would give the same report. An error
// with the code [notice.OutOfDate] says why it would not, and any other why that cannot
// be told. Nothing is kept, and a baseline's read is logged under the purpose.
func (f *File) Recheck(ctx context.Context, at Place, kept Kept, purpose string) error {
	d := kept.Decision
	if d.Run == "" {
		now, err := f.Bind(ctx, at)
		if err != nil {
			return err
		}
		return f.sameContract(now, kept, notice.Gate.On(disk.Stem(f.Path)).With(notice.Observations, "FILE"))
	}
	run, err := at.Store.Run(ctx, d.Run)
	if err != nil {
		return err
	}
	ofArm, err := at.Store.RunsOf(ctx, d.Arm)
	if err != nil {
		return err
	}
	again := notice.Gate.On(disk.Stem(f.Path)).With(notice.Arm, d.Arm)
	if !slices.ContainsFunc(store.Latest(ofArm), func(latest store.Run) bool { return latest.Row == run.Row }) {
		return notice.Errorf(notice.OutOfDate, "the arm %s has been run again since run %s was gated", d.Arm, d.Run).Advise("run %s", again)
	}
	c, err := f.admit(ctx, at, run)
	if err != nil {
		return err
	}
	if err := f.sameContract(c.bound, kept, again); err != nil {
		return err
	}
	digest, err := results.Keep(ctx, at.Store, "report of "+d.ContractDigest.String(), []store.Run{run}, func(ctx context.Context) (evidence.ID, error) {
		whole, err := at.Store.Whole(ctx, run)
		if err != nil {
			return evidence.ID{}, err
		}
		bundle, err := c.measure(ctx, f, whole, purpose)
		if err != nil {
			return evidence.ID{}, err
		}
		return bundle.Report.Digest(), nil
	})
	if err != nil || digest == d.ReportDigest {
		return err
	}
	return notice.Errorf(notice.OutOfDate, "a gate of run %s would now give another report, as happens when labels or replays are added", d.Run).Advise("run %s", again)
}

func (f *File) sameContract(now *Bound, kept Kept, again notice.Action) error {
	digest, err := now.Contract.Digest()
	if err != nil || digest == kept.Report.ContractDigest {
		return err
	}
	return notice.Errorf(notice.OutOfDate, "contract %s, or what it is bound to, has changed since", f.ID()).Advise("run %s", again)
}
