package judge

import (
	"strings"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/assay-eval/assay/internal/text/tmpl/pattern"
)

var lineEnds = strings.NewReplacer("\r\n", "\n")

// normal returns text in the form in which checks compare it: NFC with LF line
// ends, and case-folded if asked.
func normal(text string, fold bool) string {
	if strings.Contains(text, "\r") {
		text = lineEnds.Replace(text)
	}
	switch ascii := pattern.IsASCII(text); {
	case ascii && fold:
		return strings.ToLower(text)
	case ascii:
		return text
	case fold:
		// Folding leaves the dot of İ behind as an accent.
		text = strings.ReplaceAll(cases.Fold().String(norm.NFD.String(text)), "i\u0307", "i")
	}
	return norm.NFC.String(text)
}

// haystack is text that a check looks in.
type haystack struct {
	written, normal string
	fold            bool
}

func newHaystack(text string, fold bool) haystack { return haystack{text, normal(text, fold), fold} }

// has compares the text with a needle. Unicode's folding does not know that I
// is the capital of ı in Turkish, so where that letter occurs both are tried.
func (h haystack) has(compare func(text, needle string) bool, needle string) bool {
	if compare(h.normal, normal(needle, h.fold)) {
		return true
	}
	if !h.fold || !strings.Contains(needle, "ı") && !strings.Contains(h.written, "ı") {
		return false
	}
	turkish := func(text string) string { return normal(strings.ReplaceAll(normal(text, false), "I", "ı"), true) }
	return compare(turkish(h.written), turkish(needle))
}
