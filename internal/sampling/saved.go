package sampling

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/stats"
)

// SavedCalibration is a run's [Calibration] as counts, which a store without
// the run can borrow. A later one of the same arm supersedes it.
type SavedCalibration struct {
	Criterion evidence.ID     `json:"criterion"`
	Judge     evidence.ID     `json:"judge"`
	Arm       string          `json:"arm"`
	Strata    []SavedStratum  `json:"strata"`
	Clusters  ClusterShapes   `json:"clusters"`
	Uniform   bool            `json:"uniform"`
	Source    evidence.Source `json:"source"`
	Labeller  string          `json:"labeller"`
	At        time.Time       `json:"at"`
}

// SavedStratum counts the rows with one verdict, and their labels.
type SavedStratum struct {
	Verdict evidence.Outcome `json:"verdict"`
	Size    int              `json:"size"`
	Labels  stats.Counts     `json:"labels"`
}

// SaveCalibration returns the calibration of a judge, or nil if it has no labels.
func SaveCalibration(t *results.Table, c *results.CriterionColumn, at time.Time) *SavedCalibration {
	if c.Sample == nil || c.JudgeID.IsZero() {
		return nil
	}
	own := JudgeCalibrationOf(t, c)
	if own.Labels == 0 {
		return nil
	}
	s := &SavedCalibration{
		Criterion: c.Criterion.ID(), Judge: c.JudgeID, Arm: t.Run.Manifest.Arm, At: at,
		Uniform: own.Uniform, Source: own.Source, Labeller: own.Labeller,
		Clusters: shapes(t, func(row int32) evidence.Outcome {
			if t.Rows[row].Status.Failed() {
				return 0
			}
			return c.Outcomes[row]
		}),
	}
	for _, h := range own.Sample.Strata {
		if h.Size > 0 {
			s.Strata = append(s.Strata, SavedStratum{evidence.Outcome(h.Verdict), h.Size, h.Labels})
		}
	}
	return s
}

func (s *SavedCalibration) calibration() estimate.Calibration {
	c := estimate.Calibration{Uniform: s.Uniform, Source: s.Source, Labeller: s.Labeller, Sample: stats.Sample{Verdicts: s.Clusters.tally()}}
	for _, h := range s.Strata {
		c.Sample.Strata = append(c.Sample.Strata, stats.Stratum{Verdict: stats.Outcome(h.Verdict), Size: h.Size, Labels: h.Labels})
	}
	c.Count()
	return c
}

// Validate checks a calibration that was read from a file.
func (s *SavedCalibration) Validate() error {
	rows := 0
	for _, h := range s.Strata {
		if !estimate.Answered(h.Verdict) || min(h.Labels.Pass, h.Labels.Fail, h.Labels.Unknown) < 0 || h.Labels.Total() > h.Size {
			return errors.New("the calibration has a stratum with impossible counts")
		}
		rows += h.Size
	}
	if rows == 0 || !s.Clusters.hold(rows) {
		return errors.New("the calibration's counts do not add up")
	}
	return nil
}

// PutCalibration stores a calibration, unless it differs from a stored one only in its time.
func PutCalibration(tx *store.Tx, s *SavedCalibration) error {
	timeless := *s
	timeless.At = time.Time{}
	return tx.PutCalibration(evidence.Hash("calibration", timeless), s.Criterion, s)
}

// ReadCalibrations returns a criterion's latest saved calibration for each judge and arm.
func ReadCalibrations(ctx context.Context, st *store.Store, criterion evidence.ID) (latest []*SavedCalibration, err error) {
	all, err := store.CalibrationsOf[SavedCalibration](ctx, st, criterion)
	slices.SortStableFunc(all, func(a, b *SavedCalibration) int { return b.At.Compare(a.At) })
	for _, s := range all {
		if !slices.ContainsFunc(latest, func(l *SavedCalibration) bool { return l.Judge == s.Judge && l.Arm == s.Arm }) {
			latest = append(latest, s)
		}
	}
	return latest, err
}

// calibration counts a frame's labels against the judge that it was frozen under.
// It needs no run, and unlike a saved calibration it has every labeller's merged
// answers. It is nil without labels.
func (f DrawnFrame) calibration(votes *Votes) *estimate.Calibration {
	sizes := f.sizes()
	drawn, uniform := make([]*Stratum, maxStrata), true
	for h := range drawn {
		drawn[h] = &Stratum{}
	}
	for _, draw := range f.Draws {
		if draw.Position < sizes[draw.Stratum] {
			draw.Keys = []evidence.ID{draw.Asks[0].Key}
			drawn[draw.Stratum].Slots = append(drawn[draw.Stratum].Slots, Slot{Draw: draw})
		}
		uniform = uniform && draw.Queue == UniformQueue
	}
	return bySource(func(source evidence.Source) (*estimate.Calibration, int) {
		counted := votes.Counted(drawn, source)
		c := &estimate.Calibration{Uniform: uniform, Source: source, Labeller: counted.Labellers()}
		c.Sample.Verdicts = f.Clusters.tally()
		for h, verdict := range [maxStrata]stats.Outcome{stats.Fail, stats.Fail, stats.Pass, stats.Pass, stats.Unknown} {
			stratum := stats.Stratum{Verdict: verdict, Size: sizes[h]}
			for _, slot := range drawn[h].Slots {
				if labels, counts := counted.Labels(slot); counts {
					estimate.AddOutcome(&stratum.Labels, labels[0])
				}
			}
			c.Sample.Strata = append(c.Sample.Strata, stratum)
		}
		c.Count()
		return c, c.Labels
	})
}
