package traces

import (
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-eval/assay/evidence"
)

// CutMask stands for a value that was cut short. Such a value counts as hidden,
// since half a message would be judged as if it were whole.
const CutMask = "<truncated due to size exceeding limit>"

var (
	// cutMarker matches what exporters and servers put at the end of a value that they shorten.
	cutMarker = regexp.MustCompile(`(?i)[\[<(](value |content )?truncated\b[^\[\]<>()]*[\]>)]$`)
	// messageKey matches a member that shows JSON to be a request, a reply or a list of messages.
	messageKey = regexp.MustCompile(`"(role|messages|choices|candidates|parts|contents|object)"\s*:`)
)

func endsWithCutMarker(text string) bool {
	const longestMarker = 100
	return strings.ContainsAny(text[max(len(text)-1, 0):], "]>)") && cutMarker.MatchString(text[max(len(text)-longestMarker, 0):])
}

// BreaksOff reports whether text is the start of a JSON list or object whose end was cut off.
func BreaksOff(text string) bool {
	if !opensJSON(text) || jsontext.Value(text).IsValid(Lenient) {
		return false
	}
	_, err := jsontext.NewDecoder(strings.NewReader(text), Lenient).ReadValue()
	return errors.Is(err, io.ErrUnexpectedEOF) || err != nil && endsWithCutMarker(text)
}

// isCut reports whether a recorded input or output that is not JSON was cut short.
// Other JSON that breaks off may be just what the model wrote.
func isCut(text string) bool {
	return endsWithCutMarker(text) || BreaksOff(text) && messageKey.MatchString(text)
}

// Lengths are those by which the SDKs of different languages cut a value: in
// characters, and in UTF-16.
func Lengths(text string) [2]int {
	var characters, units int
	for _, r := range text {
		characters, units = characters+1, units+utf16.RuneLen(r)
	}
	return [2]int{characters, units}
}

// HasLength reports whether one of the [Lengths] of text is among the limits.
func HasLength(text string, limits []int) bool {
	counted := Lengths(text)
	return slices.Contains(limits, counted[0]) || slices.Contains(limits, counted[1])
}

// hideCut applies a limit that shows in one span to the plain text of all the others.
func (t *tree) hideCut() {
	var limits []int
	for _, b := range t.spans {
		limits = append(limits, b.CutAt...)
	}
	if limits == nil {
		return
	}
	slices.Sort(limits)
	limits = slices.Compact(limits)
	for _, b := range t.spans {
		for _, content := range []*Content{&b.In, &b.Out} {
			whole := slices.DeleteFunc(slices.Clone(content.Steps), func(step evidence.Step) bool { return HasLength(step.Text, limits) })
			content.Steps, content.Hidden = whole, content.Hidden || len(whole) < len(content.Steps)
		}
	}
}
