// Package sampling keeps the random samples that labellers are given, and chooses
// the evidence and the estimator for a rate. A [Frame] is what could be drawn at one
// moment, a [Draw] is one member of it, and [Votes] are the labels that answer draws.
package sampling

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/judge"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/store"
)

// Design lays the stored frames and draws of a criterion over one run, or over
// the pairs of two. Queues extend it and estimates read it.
type Design struct {
	// Sides has one run, or the two of a comparison.
	Sides  []Side
	Strata []*Stratum
	Votes  *Votes

	store  *store.Store
	units  []unit
	framed []bool
	// crashed counts the traces that are no units because the application failed.
	crashed int
	// drawn has the strata with only their drawn slots. It is nil after a change to either.
	drawn []*Stratum
	// forgotten lists the keys of the cases whose text was deleted, in order.
	forgotten []int64
	// aboutTools means that a label holds only for the tool calls that it was made on.
	aboutTools bool
}

// Side is a run with the criterion's column.
type Side struct {
	*results.Table
	Column *results.CriterionColumn
}

// unit is what can be drawn: a row of each side.
type unit struct {
	member
	rows [2]int32
}

// Stratum is the part of one stratum of one frame that the run has, in the order
// in which it is drawn.
type Stratum struct {
	Frame  evidence.ID
	Pairs  bool
	Number int
	Slots  []Slot

	pool evidence.ID
}

// Flagged reports whether the stratum holds doubtful verdicts.
func (l *Stratum) Flagged() bool { return !l.Pairs && l.Number&Flagged != 0 }

// Slot is one place in a stratum.
type Slot struct {
	Position int32
	// Rows has the row of each side.
	Rows [2]int32
	// Draw is nil until the slot is drawn.
	Draw *Draw
}

// NewDesign reads the design of a run's sample or, given two tables, that of
// their pairs. Each table must have the same version of the criterion.
func NewDesign(ctx context.Context, st *store.Store, criterion string, tables ...*results.Table) (*Design, error) {
	d := emptyDesign(st, sidesOf(criterion, tables...)...)
	frames, err := readFrames(ctx, st, d.Criterion().ID())
	if err != nil {
		return nil, err
	}
	return d, d.read(ctx, frames)
}

// emptyDesign returns a design that has read nothing yet.
func emptyDesign(st *store.Store, sides ...Side) *Design {
	return &Design{store: st, Sides: sides, aboutTools: judge.IsAboutTools(sides[0].Column.GradedCriterion)}
}

func sidesOf(criterion string, tables ...*results.Table) (sides []Side) {
	for _, t := range tables {
		sides = append(sides, Side{Table: t, Column: t.Criterion(criterion)})
	}
	return sides
}

// Criterion is the question that the labels answer.
func (d *Design) Criterion() evidence.Criterion { return d.Sides[0].Column.Criterion }

// Size counts what can be drawn, whether or not a frame holds it yet.
func (d *Design) Size() int { return len(d.units) }

// Crashed counts a single run's traces that need no label, since the application failed.
func (d *Design) Crashed() int { return d.crashed }

// Labelled returns the key of the trace that a row's labels belong to. Unless the criterion
// is about tools, that leaves out the steps that only the application's model calls showed.
func (d *Design) Labelled(row results.Row) int64 {
	if d.aboutTools || row.OwnTrace == 0 {
		return row.Trace
	}
	return row.OwnTrace
}

func (d *Design) paired() bool { return len(d.Sides) == 2 }

func (d *Design) read(ctx context.Context, frames []DrawnFrame) (err error) {
	if d.Votes, err = ReadVotes(ctx, d.store, d.Criterion().ID()); err != nil {
		return err
	}
	if d.forgotten, err = d.store.ForgottenKeys(ctx); err != nil {
		return err
	}
	return d.addFrames(ctx, frames)
}

// addFrames adds the strata of the frames that fit. It needs the votes and the forgotten cases.
func (d *Design) addFrames(ctx context.Context, frames []DrawnFrame) (err error) {
	if d.paired() {
		d.listPairs()
	} else {
		d.listTraces()
	}
	slices.SortStableFunc(d.units, func(a, b unit) int { return a.compare(b.member) })
	d.framed = make([]bool, len(d.units))
	// A frame of these very outputs comes before one of which some were edited.
	var edited []DrawnFrame
	for _, f := range frames {
		if f.Pairs != d.paired() {
			continue
		}
		m := f.match(d.units, d.framed)
		if len(m.edited) == 0 {
			err = d.addStrata(ctx, f, m)
		} else if d.outlivesEdits(f, m) {
			edited = append(edited, f)
		}
		if err != nil {
			return err
		}
	}
	for _, f := range edited {
		if err := d.addStrata(ctx, f, f.match(d.units, d.framed)); err != nil {
			return err
		}
	}
	return nil
}

func (d *Design) listTraces() {
	s := &d.Sides[0]
	d.units, d.crashed = make([]unit, 0, len(s.Rows)), 0
	for row := range int32(len(s.Rows)) {
		switch {
		case !estimate.Answered(s.Column.Outcomes[row]):
		case s.Rows[row].Status.Failed():
			d.crashed++
		default:
			d.units = append(d.units, unit{member{s.Rows[row].Case, d.Labelled(s.Rows[row])}, [2]int32{row}})
		}
	}
}

// addStrata adds the strata of a frame that fits, over the units that have none yet.
func (d *Design) addStrata(ctx context.Context, f DrawnFrame, matched matching) error {
	if !matched.any {
		return nil
	}
	drawn := map[[2]int]*Draw{}
	for _, draw := range f.Draws {
		drawn[[2]int{draw.Stratum, draw.Position}] = draw
	}
	id, pool := f.ID(), f.Pool
	if len(matched.edited) > 0 {
		pool = evidence.ID{} // the labels do not speak for what was edited
	}
	for number, members := range f.shuffled() {
		stratum := &Stratum{Frame: id, Pairs: f.Pairs, Number: number, pool: pool, Slots: make([]Slot, 0, len(members))}
		for position, m := range members {
			u := matched.units[m]
			if u < 0 {
				continue
			}
			d.framed[u] = true
			slot := Slot{Position: int32(position), Rows: d.units[u].rows}
			if draw := drawn[[2]int{number, position}]; draw != nil {
				err := d.Take(ctx, &slot, draw)
				if errors.Is(err, store.ErrForgotten) {
					continue
				}
				if err != nil {
					return err
				}
			}
			// What can no longer be shown can never be answered.
			_, gone := slices.BinarySearch(d.forgotten, d.units[u].of)
			if !gone || slices.ContainsFunc(sources[:], func(s evidence.Source) bool { return d.Votes.Answered(&slot, s) }) {
				stratum.Slots = append(stratum.Slots, slot)
			}
		}
		if len(stratum.Slots) > 0 {
			d.Strata, d.drawn = append(d.Strata, stratum), nil
		}
	}
	return nil
}

// Take gives a slot its draw, and the draw its Keys. It adds to the draw the asks
// that it lacks, as a new one does, or one whose item has since been edited.
func (d *Design) Take(ctx context.Context, slot *Slot, draw *Draw) error {
	if len(draw.Asks) == 0 && !d.paired() {
		draw.Edition = drawnUnder(d.Sides[0].Column)
	}
	keys := make([]evidence.ID, len(d.Sides))
	for i, side := range d.Sides {
		row := side.Rows[slot.Rows[i]]
		draw.Case = row.Case
		if row.Status.Failed() {
			continue
		}
		known := slices.IndexFunc(draw.Asks, func(a Ask) bool { return a.Item == row.Item && a.Trace == d.Labelled(row) })
		if known < 0 {
			key, err := d.labelKey(ctx, row)
			if err != nil {
				return err
			}
			known, draw.Asks = len(draw.Asks), append(draw.Asks, Ask{row.Item, d.Labelled(row), key})
		}
		keys[i] = draw.Asks[known].Key
	}
	slot.Draw, draw.Keys = draw, keys
	d.drawn = nil
	return nil
}

func (d *Design) labelKey(ctx context.Context, row results.Row) (evidence.ID, error) {
	if row.ItemRow < 0 {
		// A baseline's file has no reference to make the key from, so no label answers this one.
		return evidence.Hash("unknown label key", []string{strconv.FormatInt(row.Item, 16), strconv.FormatInt(d.Labelled(row), 16)}), nil
	}
	item, err := d.store.Item(ctx, row.ItemRow)
	if err != nil {
		return evidence.ID{}, err
	}
	labelled := d.store.OwnTraceID
	if d.aboutTools {
		labelled = d.store.TraceID
	}
	trace, err := labelled(ctx, row.ExecutionRow)
	return evidence.LabelKey(d.Criterion().ID(), trace, item.Reference), err
}

// Unframed lists the rows of the first side that no frame holds.
func (d *Design) Unframed() (rows []int32) {
	for u, framed := range d.framed {
		if !framed {
			rows = append(rows, d.units[u].rows[0])
		}
	}
	return rows
}

// Freeze stores a frame of all that has none, and adds its strata. For a single
// run, flagged says which rows have a doubtful verdict; it must not look at labels.
func (d *Design) Freeze(ctx context.Context, flagged func(row int32) bool) error {
	s := d.Sides[0]
	f := &Frame{Criterion: d.Criterion().ID(), Pairs: d.paired(), Arm: s.Run.Manifest.Arm, Judge: s.Column.JudgeID}
	f.Edition = editionOf(s.Column.GradedCriterion)
	f.Members = make([]byte, 0, memberSize*len(d.units))
	if d.Pools() && !slices.ContainsFunc(d.Unframed(), flagged) {
		f.Pool = d.population()
	}
	verdicts := make([]evidence.Outcome, len(s.Rows))
	for u, unit := range d.units {
		row := unit.rows[0]
		switch {
		case d.framed[u]:
		case d.paired():
			f.add(unit.member, int(d.pairVerdict(unit.rows)))
		default:
			verdicts[row] = s.Column.Outcomes[row]
			f.add(unit.member, stratumOf(verdicts[row], flagged(row)))
		}
	}
	if f.size() == 0 {
		return nil
	}
	f.Clusters = shapes(s.Table, func(row int32) evidence.Outcome { return verdicts[row] })
	if err := d.store.Write(func(tx *store.Tx) error { return PutFrame(tx, f) }); err != nil {
		return err
	}
	return d.addStrata(ctx, DrawnFrame{Frame: f}, f.match(d.units, d.framed))
}

func stratumOf(verdict evidence.Outcome, flagged bool) int {
	if !verdict.Decided() {
		return UnknownStratum
	}
	stratum := FailStratum
	if verdict == evidence.Pass {
		stratum = PassStratum
	}
	if flagged {
		stratum += Flagged
	}
	return stratum
}

// Answered reports whether a source has labelled every trace of a drawn slot.
func (v *Votes) Answered(slot *Slot, source evidence.Source) bool {
	return slot.Draw != nil && !slices.ContainsFunc(slot.Draw.Keys, func(key evidence.ID) bool {
		return !key.IsZero() && v.Outcome(key, source) == 0
	})
}
