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

// Check ends the test if there is an error.
func Check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// Must returns the value of a call that a test depends on, and panics if it failed.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
