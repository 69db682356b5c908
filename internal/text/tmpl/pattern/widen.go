package pattern

import (
	"fmt"
	"regexp"
	"strings"
)

// An escape, a whole class or the flags of a group is one token. Nothing else spans characters.
const escape = `\\(?:[pPx]\{[^}]*\}|[pP].|x..|.)`

var (
	token = regexp.MustCompile(`(?s)\\Q.*?(?:\\E|$)|` + escape + `|\[\^?\]?(?:\[:\^?\w+:\]|` + escape + `|[^\]])*\]|\(\?[\w-]*[:)]|.`)
	// classMember is a named class, or a character with the rest of its range.
	classMember = regexp.MustCompile(`(?s)\[:\^?\w+:\]|\\[dDsSwW]|\\[pP](?:\{[^}]*\}|.)|(?:` + escape + `|.)(?:-(?:` + escape + `|.))?`)
)

// Each ends with a named class, so that a hyphen after it starts no range.
var wideClasses = map[string]string{
	`\d`: `\p{Nd}`,
	`\s`: `\t-\r\x{85}\pZ`,
	`\w`: `\x{5f}\x{200c}\x{200d}\pL\pM\p{Nd}`,
}

// widen rewrites a valid expression so that its classes cover every script,
// and its plain quotes, spaces and hyphens their variants.
func widen(source string) string {
	return token.ReplaceAllStringFunc(source, func(t string) string {
		if quoted, ok := strings.CutPrefix(t, `\Q`); ok {
			return widen(regexp.QuoteMeta(strings.TrimSuffix(quoted, `\E`)))
		}
		if len(t) > 1 && t[0] == '[' {
			return widenClass(t)
		}
		if members := widenMember(t, true); members != t {
			return "[" + members + "]"
		}
		return t
	})
}

func widenClass(class string) string {
	members, negated := strings.CutPrefix(class[1:len(class)-1], "^")
	members = classMember.ReplaceAllStringFunc(members, func(member string) string { return widenMember(member, !negated) })
	if negated {
		return "[^" + members + "]"
	}
	return "[" + members + "]"
}

// widenMember returns what stands for a member inside a class.
func widenMember(member string, withVariants bool) string {
	if wide, ok := wideClasses[member]; ok {
		return wide
	}
	if wide, ok := wideClasses[strings.ToLower(member)]; ok {
		var ranges strings.Builder
		ends := parse("[^" + wide + "]").Rune
		for i := 0; i < len(ends); i += 2 {
			fmt.Fprintf(&ranges, `\x{%x}-\x{%x}`, ends[i], ends[i+1])
		}
		return ranges.String()
	}
	if plain := strings.TrimPrefix(member, `\`); withVariants && len(plain) == 1 && variants[rune(plain[0])] != "" {
		return `\` + plain + variants[rune(plain[0])]
	}
	return member
}
