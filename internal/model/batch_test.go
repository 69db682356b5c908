package model

import (
	"testing"
)

// What the terms left out would be asked for, and refused, in batch after batch.
func TestBatchTermsHoldTheWholeDialectAndLimit(t *testing.T) {
	d := dialect{true, 3, true, maxTokens, true, true, "a", "b"}
	limit := addedLimit{1, 2, true, true, true, true}
	stored := &batching{reply: &BatchReply{Terms: encodeTerms(d, limit)}}
	if gotDialect, gotLimit := stored.terms(dialect{}, addedLimit{}); gotDialect != d || gotLimit != limit {
		t.Errorf("got %+v and %+v, want %+v and %+v", gotDialect, gotLimit, d, limit)
	}
}
