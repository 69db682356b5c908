package contract

import (
	"bytes"
	"context"
	"crypto/sha256"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dataset"
	"github.com/assay-eval/assay/internal/store"
)

// caseList lets a lock tell added cases from dropped or edited ones, without a
// store and without their text. For each case, in order, it has a part of the
// case's digest and then a part of the digest of its items.
type caseList []byte

const (
	caseKeySize   = 8
	caseEntrySize = 2 * caseKeySize
)

// listCases reorders the items.
func listCases(items []store.ItemIDs) caseList {
	slices.SortFunc(items, func(a, b store.ItemIDs) int {
		if a.Case != b.Case {
			return bytes.Compare(a.Case[:], b.Case[:])
		}
		return bytes.Compare(a.Item[:], b.Item[:])
	})
	var list caseList
	content := sha256.New()
	for i := range items {
		content.Write(items[i].Item[:])
		if i+1 == len(items) || items[i+1].Case != items[i].Case {
			list = append(list, items[i].Case[:caseKeySize]...)
			list = append(list, content.Sum(nil)[:caseKeySize]...)
			content.Reset()
		}
	}
	return list
}

// caseChanges counts how one dataset differs from an earlier one. A case whose
// input was edited is another case, so it counts as dropped and as added.
type caseChanges struct{ added, dropped, edited int }

func compareCases(before, after caseList) (c caseChanges) {
	for len(before) > 0 && len(after) > 0 {
		switch order := bytes.Compare(before[:caseKeySize], after[:caseKeySize]); {
		case order < 0:
			c.dropped++
			before = before[caseEntrySize:]
		case order > 0:
			c.added++
			after = after[caseEntrySize:]
		default:
			if !bytes.Equal(before[:caseEntrySize], after[:caseEntrySize]) {
				c.edited++
			}
			before, after = before[caseEntrySize:], after[caseEntrySize:]
		}
	}
	c.dropped += len(before) / caseEntrySize
	c.added += len(after) / caseEntrySize
	return c
}

// changedCases compares the datasets of two contracts, of which the later is in
// the store. Known is false if nothing says which cases the earlier one had.
func changedCases(ctx context.Context, st *store.Store, before, after *Bound) (_ caseChanges, known bool, _ error) {
	present, err := st.DatasetIDs(ctx, after.Policy.Dataset)
	if err != nil {
		return caseChanges{}, false, err
	}
	earlier := before.Cases
	if len(earlier) == 0 {
		items, err := st.DatasetIDs(ctx, before.Policy.Dataset)
		if err != nil {
			return caseChanges{}, false, err
		}
		if len(items) == 0 {
			items = prefixWithDigest(present, before.Policy.Dataset)
		}
		earlier = listCases(items)
	}
	return compareCases(earlier, listCases(present)), len(earlier) > 0, nil
}

// prefixWithDigest finds the dataset that the items were before rows were appended
// to its file, for a lock that has only the digest. It gives up, with none, after
// about a second's work.
func prefixWithDigest(items []store.ItemIDs, digest evidence.ID) []store.ItemIDs {
	const mostHashed = 8_000_000
	ids := make([]evidence.ID, len(items))
	for i, item := range items {
		ids[i] = item.Item
	}
	order := func(a, b evidence.ID) int { return bytes.Compare(a[:], b[:]) }
	slices.SortFunc(ids, order)
	for n, hashed := len(items)-1, 0; n > 0 && hashed < mostHashed; n, hashed = n-1, hashed+n {
		last, _ := slices.BinarySearchFunc(ids, items[n].Item, order)
		ids = slices.Delete(ids, last, last+1)
		if dataset.Digest(ids) == digest {
			return items[:n]
		}
	}
	return nil
}
