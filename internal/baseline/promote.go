package baseline

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/assay-eval/assay/internal/report"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/text/disk"
	"github.com/assay-eval/assay/internal/text/prose"
	"github.com/assay-eval/assay/internal/text/secret"
	"github.com/assay-eval/assay/notice"
)

// Promotion says why a run becomes a baseline. An empty goal, format or round
// is taken from the run.
type Promotion struct {
	// Reason is a sentence: three words or more.
	Reason              string
	Goal, Format, Round string
	ClosesRound         bool
}

// Draft is a baseline that has passed every check and is not yet saved, so that
// a caller with other files to change can refuse before it changes any.
type Draft struct {
	*Baseline
	snapshot results.Snapshot
}

// Save writes the baseline's file in one step. Removing [Baseline.Path] undoes it.
func (d *Draft) Save() error {
	return disk.WriteWith(d.path, func(w io.Writer) error { return d.write(w, d.snapshot) })
}

// CheckReason refuses a reason that is less than a sentence.
func CheckReason(reason string) error {
	if !prose.IsSentence(reason) {
		return notice.Errorf(notice.InvalidRequest, "say why in a sentence of three words or more").Advise(`for example, %s "cheaper and no worse"`, notice.Reason)
	}
	return nil
}

var unsafeInName = regexp.MustCompile(`[^A-Za-z0-9._-]+`)

// Prepare drafts a run as the baseline of its goal and evaluation, beside any
// earlier ones. It refuses a run that is incomplete or a sample.
func Prepare(ctx context.Context, projectDir string, st *results.Store, run store.Run, p Promotion) (*Draft, error) {
	if err := CheckReason(p.Reason); err != nil {
		return nil, err
	}
	s, err := results.LoadSnapshot(ctx, st, run, "promote")
	if err != nil {
		return nil, err
	}
	if err := report.CheckWhole(s.Table); err != nil {
		return nil, err
	}
	earlier, err := List(projectDir)
	if err != nil {
		return nil, err
	}
	m := run.Manifest
	b := &Baseline{
		Reason: secret.Scrub(strings.TrimSpace(p.Reason)),
		Goal:   cmp.Or(p.Goal, m.Goal), Format: cmp.Or(p.Format, m.Format), Round: cmp.Or(p.Round, m.Round), ClosesRound: p.ClosesRound,
		Promoted: time.Now().UTC().Truncate(time.Second), Created: run.Created.UTC().Truncate(time.Second),
		Run: run.Name, Cases: s.CaseCount(), Fingerprint: m.Fingerprint(), Manifest: m,
	}
	last := 0
	for _, other := range earlier {
		last = other.number()
		if other.sameGoalAndEvaluation(b) {
			b.Supersedes = other.Name
		}
	}
	b.Name = fmt.Sprintf("%03d-%s", last+1, unsafeInName.ReplaceAllString(m.Arm, "_"))
	b.path = filepath.Join(projectDir, filepath.FromSlash(Folder), b.Name+".yaml")
	b.describe(s)
	return &Draft{b, s}, nil
}
