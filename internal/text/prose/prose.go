// Package prose holds the wording that messages in every layer share.
package prose

import (
	"fmt"
	"strings"

	"github.com/assay-eval/assay/notice"
)

// WholePercent writes a share to the nearest percent.
func WholePercent(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }

// Some is [List] in at most so many places, of which the last counts the names left out.
func Some(names []string, most int) string {
	if len(names) > most {
		names = append(names[:most-1:most-1], Plural(len(names)-most+1, "other"))
	}
	return List(names)
}

// Clip cuts a text after so many characters, with an ellipsis if anything is lost.
func Clip(text string, most int) string {
	for i := range text {
		most--
		if most < 0 {
			return text[:i] + "…"
		}
	}
	return text
}

// IsSentence reports whether a text is long enough to be a reason: three words or more.
func IsSentence(text string) bool { return len(strings.Fields(text)) >= 3 }

// Count writes a whole number with commas.
func Count[N int | int64](n N) string { return notice.Digits(n) }

// Plural counts a noun whose plural ends in s.
func Plural[N int | int64](n N, noun string) string { return notice.Plural(n, noun) }

// List joins names as a sentence would.
func List(names []string) string { return notice.List(names) }
