package measure

import (
	"cmp"
	"context"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/stats"
)

// Loan is another run's calibration of the same judge and criterion version.
type Loan struct {
	Run store.Run
	Calibration
	testCases int
}

// Lenders finds calibrations to borrow. It remembers what it has read, so it
// serves one command or page, and is not safe for concurrent use.
type Lenders struct {
	store  *store.Store
	loans  map[instrument][]*Loan
	logged map[*Loan]bool
}

type instrument struct{ criterion, judge evidence.ID }

func instrumentOf(c evidence.GradedCriterion) instrument {
	return instrument{c.Criterion.ID(), c.JudgeID}
}

// NewLenders looks among all the runs of a store.
func NewLenders(st *store.Store) *Lenders {
	return &Lenders{store: st, loans: map[instrument][]*Loan{}, logged: map[*Loan]bool{}}
}

// Find returns the largest sample that a run other than the borrower has for
// the criterion, or nil if none has enough labels.
func (l *Lenders) Find(ctx context.Context, borrower store.Run, c evidence.GradedCriterion) (*Loan, error) {
	key := instrumentOf(c)
	loans, known := l.loans[key]
	if !known {
		var err error
		if loans, err = l.search(ctx, key); err != nil {
			return nil, err
		}
		l.loans[key] = loans
	}
	i := slices.IndexFunc(loans, func(loan *Loan) bool { return loan.Run.Name != borrower.Name })
	if i < 0 {
		return nil, nil
	}
	loan := loans[i]
	if l.logged[loan] {
		return loan, nil
	}
	l.logged[loan] = true
	return loan, logRead(ctx, l.store, loan.Run, "borrow calibration", loan.testCases)
}

func (l *Lenders) search(ctx context.Context, key instrument) ([]*Loan, error) {
	runs, err := l.store.Runs(ctx)
	if err != nil {
		return nil, err
	}
	latest := store.Latest(runs)
	var loans []*Loan
	for _, run := range runs {
		i := slices.IndexFunc(run.Manifest.Criteria, func(c evidence.GradedCriterion) bool {
			return hasRandomColumn(c) && instrumentOf(c) == key
		})
		// A recorded file that was read again may have had its labels withdrawn.
		superseded := run.Manifest.Recorded && !slices.ContainsFunc(latest, func(r store.Run) bool { return r.Row == run.Row })
		if i < 0 || superseded {
			continue
		}
		t, err := load(ctx, l.store, run)
		if err != nil {
			return nil, err
		}
		if c := t.Criterion(run.Manifest.Criteria[i].Criterion.Name); c != nil {
			if calibration := t.Calibration(c); calibration.Labels >= stats.MinLabels {
				loans = append(loans, &Loan{run, calibration, t.testCases()})
			}
		}
	}
	slices.SortStableFunc(loans, func(a, b *Loan) int {
		return cmp.Or(cmp.Compare(b.Labels, a.Labels), cmp.Compare(a.Run.Manifest.Arm, b.Run.Manifest.Arm))
	})
	return loans, nil
}
