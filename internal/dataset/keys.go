package dataset

import (
	"encoding/binary"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/store"
)

// rowHasher makes the keys of recorded rows. What it hashes is IDs and numbers
// of a fixed width, for which JSON would cost more than the hash.
type rowHasher struct{ buffer []byte }

// content covers all that a row's execution holds.
func (h *rowHasher) content(row evidence.ID, encoded *store.NewExecution, e evidence.Execution) evidence.ID {
	u := e.Usage
	h.start("recorded", encoded.TraceID, int64(e.Repeat), int64(e.Latency),
		u.Calls, u.Unmetered, u.InputTokens, u.CachedTokens, u.OutputTokens, u.ReasoningTokens, int64(u.Cost))
	h.buffer = append(append(h.buffer, row[:]...), encoded.Record()...)
	// A row whose trace shows what was seen keeps the key that it had without facts.
	if e.Facts != e.Trace.Shows().Facts() {
		h.buffer = binary.BigEndian.AppendUint32(h.buffer, uint32(e.Facts))
	}
	return evidence.HashBytes(h.buffer)
}

// slot is the key of a row that has so many equal ones before it.
func (h *rowHasher) slot(content evidence.ID, before int32) int64 {
	h.start("slot", content, int64(before))
	return evidence.HashBytes(h.buffer).Key()
}

// output is a row's share of [Recording.Content].
func (h *rowHasher) output(trace evidence.ID, repeat int) evidence.ID {
	h.start("output", trace, int64(repeat))
	return evidence.HashBytes(h.buffer)
}

func (h *rowHasher) start(tag string, id evidence.ID, numbers ...int64) {
	h.buffer = append(append(append(append(h.buffer[:0], "assay/"...), tag...), 0), id[:]...)
	for _, number := range numbers {
		h.buffer = binary.BigEndian.AppendUint64(h.buffer, uint64(number))
	}
}

// contentSum adds IDs as 256-bit numbers, which makes a digest that does not
// depend on their order and needs no memory for them.
type contentSum evidence.ID

func (s *contentSum) add(id evidence.ID) {
	carry := 0
	for i := range s {
		carry += int(s[i]) + int(id[i])
		s[i], carry = byte(carry), carry>>8
	}
}

func (s *contentSum) id() evidence.ID { return evidence.Hash("recording", evidence.ID(*s)) }
