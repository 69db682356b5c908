// Package history tests the promise that a warm store answers as an empty one
// does. It plays random histories of edits, outages, caps and kills through the
// real command, against a provider whose sound answers depend on the request alone.
//
// ASSAY_TEST_HISTORIES sets how many are played, and -run picks one by its seed:
//
//	ASSAY_TEST_HISTORIES=2000 go test ./internal/dev/history -run TestHistories/seed=1234$
package history
