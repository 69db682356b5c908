package sampling

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"math/bits"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/store"
)

// The strata of a frame of traces. A flag marks low confidence or judges that
// disagree, and is added to FailStratum or PassStratum. The numbers are saved
// and must not change.
const (
	FailStratum    = 0
	PassStratum    = 2
	UnknownStratum = 4
	Flagged        = 1
	maxStrata      = 5
)

// Frame is a frozen list of the traces, or pairs of traces, that labels are
// drawn from. It names them by content alone.
type Frame struct {
	Criterion evidence.ID `json:"criterion"`
	Pairs     bool        `json:"pairs,omitzero"`
	// Arm and Judge say where the strata came from. They do not limit the frame's use.
	Arm   string      `json:"arm"`
	Judge evidence.ID `json:"judge,omitzero"`
	// Edition identifies that judge's own text or code, if it has any.
	Edition evidence.ID `json:"edition,omitzero"`
	// Pool is set if the members are a random sample of a population, or the rest of it.
	Pool evidence.ID `json:"pool,omitzero"`
	// Clusters describes that judge's verdicts, for a store without the run.
	Clusters ClusterShapes `json:"clusters,omitempty"`
	// Members holds each member's case key, content key and stratum, in key order.
	Members []byte `json:"members"`
}

const memberSize = 8 + 8 + 1

// ID identifies the frame, and seeds its shuffle. Two frames are shuffled
// independently, so fixing the cases of one sample does not flatter the next.
func (f *Frame) ID() evidence.ID {
	return evidence.Hash("frame", []any{f.Criterion, f.Pairs, evidence.HashBytes(f.Members)})
}

// Validate checks a frame that was read from a file.
func (f *Frame) Validate() error {
	valid := len(f.Members)%memberSize == 0 && !f.Criterion.IsZero() && (f.Pairs || f.Clusters.hold(f.size()))
	for i := 0; valid && i < f.size(); i++ {
		valid = f.stratum(i) < maxStrata
	}
	if !valid {
		return errors.New("the frame is damaged")
	}
	return nil
}

func (f *Frame) size() int { return len(f.Members) / memberSize }

func (f *Frame) stratum(i int) int { return int(f.Members[(i+1)*memberSize-1]) }

func (f *Frame) member(i int) member {
	at := f.Members[i*memberSize:]
	return member{int64(binary.BigEndian.Uint64(at)), int64(binary.BigEndian.Uint64(at[8:]))}
}

func (f *Frame) add(m member, stratum int) {
	f.Members = binary.BigEndian.AppendUint64(f.Members, uint64(m.of))
	f.Members = append(binary.BigEndian.AppendUint64(f.Members, uint64(m.content)), byte(stratum))
}

// member names a trace, or a pair of traces in either order, of a case.
type member struct{ of, content int64 }

func (m member) compare(other member) int {
	if m.of != other.of {
		return cmp.Compare(m.of, other.of)
	}
	return cmp.Compare(m.content, other.content)
}

// shuffled lists the members of each stratum in the order in which they are drawn.
func (f *Frame) shuffled() (strata [maxStrata][]int32) {
	// A ticket is a random number with the member in its last bits, which sorts fast.
	mask := uint64(1)<<bits.Len(uint(f.size())) - 1
	id := f.ID()
	seed := slices.Concat(id[:], make([]byte, 4))
	tickets := make([]uint64, f.size())
	for i := range tickets {
		binary.BigEndian.PutUint32(seed[len(id):], uint32(i))
		sum := sha256.Sum256(seed)
		tickets[i] = binary.BigEndian.Uint64(sum[:])&^mask | uint64(i)
	}
	slices.Sort(tickets)
	for h, size := range f.sizes() {
		strata[h] = make([]int32, 0, size)
	}
	for _, ticket := range tickets {
		member := int32(ticket & mask)
		h := f.stratum(int(member))
		strata[h] = append(strata[h], member)
	}
	return strata
}

// sizes counts the members of each stratum.
func (f *Frame) sizes() (sizes [maxStrata]int) {
	for i := range f.size() {
		sizes[f.stratum(i)]++
	}
	return sizes
}

// match finds each member's unit among those not taken.
func (f *Frame) match(units []unit, taken []bool) matching {
	m := matching{units: slices.Repeat([]int32{-1}, f.size())}
	for i, u := 0, 0; i < f.size() && u < len(units); {
		of := min(f.member(i).of, units[u].of)
		lost, gained := []int32(nil), false
		for {
			inFrame, inRun := i < f.size() && f.member(i).of == of, u < len(units) && units[u].of == of
			if !inFrame && !inRun {
				break
			}
			switch {
			case !inRun || inFrame && f.member(i).content < units[u].content:
				lost, i = append(lost, int32(i)), i+1
			case !inFrame || units[u].content < f.member(i).content:
				gained, u = true, u+1
			case taken[u] && u+1 < len(units) && units[u+1].member == units[u].member:
				u++
			case taken[u]:
				m.unchanged++
				i, u = i+1, u+1
			default:
				m.units[i], m.any = int32(u), true
				m.unchanged++
				i, u = i+1, u+1
			}
		}
		if gained {
			m.edited = append(m.edited, lost...)
		}
	}
	return m
}

// Draw records that a queue took one member of a frame.
type Draw struct {
	Frame    evidence.ID `json:"frame"`
	Stratum  int         `json:"stratum"`
	Position int         `json:"position"`
	Queue    string      `json:"queue"`
	// Probability is the chance that the queue gave the stratum. It is for audit:
	// estimates weight by the share of each stratum that was labelled.
	Probability float64 `json:"probability"`
	// Source is what it was drawn for. The first release's draws have none.
	Source evidence.Source `json:"source,omitempty"`
	// Free is true if labels that already existed answered the draw.
	Free bool  `json:"free,omitzero"`
	Case int64 `json:"case,string"`
	// Edition identifies the judge's own text or code when the draw was made.
	Edition evidence.ID `json:"edition,omitzero"`
	// Asks has the label key of each trace, as its item then stood.
	Asks []Ask `json:"asks"`
	// Keys is set by [Design.Take]. It has each side's label key, which is zero
	// where the application failed and there is nothing to ask.
	Keys []evidence.ID `json:"-"`
}

// Place names the draw.
func (d *Draw) Place() store.DrawPlace {
	return store.DrawPlace{Frame: d.Frame.Key(), Stratum: d.Stratum, Position: d.Position}
}

// Validate checks a draw that was read from a file.
func (d *Draw) Validate() error {
	if d.Frame.IsZero() || d.Stratum < 0 || d.Stratum >= maxStrata || d.Position < 0 || len(d.Asks) == 0 {
		return errors.New("the draw is damaged")
	}
	return nil
}

// Ask is the label key of one trace with one item's reference.
type Ask struct {
	Item  int64       `json:"item,string"`
	Trace int64       `json:"trace,string"`
	Key   evidence.ID `json:"key"`
}
