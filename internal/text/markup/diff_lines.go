package markup

import (
	"slices"
	"strings"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// DiffLines compares two texts line by line, and returns a change for each line. Each run
// of unchanged lines that are not next to a changed one is a single [Folded] change with no text.
func DiffLines(before, after string) []Change {
	ended := func(text string) string {
		if text == "" {
			return ""
		}
		return text + "\n"
	}
	differ := diffmatchpatch.New()
	from, to, texts := differ.DiffLinesToRunes(ended(before), ended(after))
	edits := map[diffmatchpatch.Operation]Edit{diffmatchpatch.DiffEqual: Kept, diffmatchpatch.DiffInsert: Added, diffmatchpatch.DiffDelete: Removed}
	var lines []Change
	for _, found := range differ.DiffCharsToLines(differ.DiffMainRunes(from, to, false), texts) {
		for line := range strings.Lines(found.Text) {
			lines = append(lines, Change{edits[found.Type], strings.TrimSuffix(line, "\n")})
		}
	}

	var shown []Change
	for i, line := range lines {
		near := lines[max(i-1, 0):min(i+2, len(lines))]
		switch {
		case slices.ContainsFunc(near, func(c Change) bool { return c.Edit != Kept }):
			shown = append(shown, line)
		case len(shown) == 0 || shown[len(shown)-1].Edit != Folded:
			shown = append(shown, Change{Edit: Folded})
		}
	}
	return shown
}
