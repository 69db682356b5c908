package testenv

import (
	"strings"
	"testing"
)

// WantError fails the test unless err is an error whose message holds the text.
func WantError(tb testing.TB, err error, text string) {
	tb.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		tb.Errorf("got the error %v, want one with %q", err, text)
	}
}
