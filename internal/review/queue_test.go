package review

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestKindsOfFailureTakeTurns(t *testing.T) {
	const unknown, common, rare, en, de = 1, 2, 3, 4, 5
	all := []candidate{
		{urgency: unremarkable, of: 1},
		{urgency: undecided, of: 2, pattern: unknown},
		{urgency: failed, of: 3, pattern: common, tags: en},
		{urgency: failed, of: 3, pattern: common, tags: en},
		{urgency: failed, of: 4, pattern: common, tags: en},
		{urgency: failed, of: 5, pattern: common, tags: de},
		{urgency: failed, of: 6, pattern: rare, tags: en},
	}
	for i := range all {
		all[i].row, all[i].rank = int32(i), uint64(i)
	}
	var rows []int32
	for _, c := range inTurns(all) {
		rows = append(rows, c.row)
	}
	// The rare failure and the other language come early, and the repeat of a case late.
	if diff := cmp.Diff([]int32{2, 6, 5, 4, 3, 1, 0}, rows); diff != "" {
		t.Error(diff)
	}
}
