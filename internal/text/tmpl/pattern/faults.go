package pattern

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
)

var (
	// doubledEscape leaves alone a backslash before a word, as in LaTeX or a Windows path.
	doubledEscape  = regexp.MustCompile(`(?:^|[^\\])(?:\\\\)*(\\\\[bdswDSW])(?:$|[^\pL\d])`)
	betweenSlashes = regexp.MustCompile(`^/(?:.+/(?:i|g|gi|ig|im|gm|gim|iu)|(?:\^|\\b).*/[gimsu]*|.*\$/[gimsu]*)$`)
)

// CheckQuoting reports a regular expression that the quotes around it have changed.
func CheckQuoting(source string) error {
	const fix = "put the pattern in single quotes in YAML, or double each backslash in JSON"
	// A range of control characters means the same however it is quoted.
	if slices.Contains(token.FindAllString(source, -1), "\b") {
		return errors.New(`in double quotes \b is a backspace, not a word boundary: ` + fix)
	}
	if strings.Contains(source, "\u2029{") {
		return errors.New(`in double quotes \P is a paragraph separator: ` + fix)
	}
	if found := doubledEscape.FindStringSubmatch(source); found != nil {
		return fmt.Errorf(`%s matches a backslash and a letter: outside double quotes write %s, or [\\]%s if a backslash is meant`, found[1], found[1][1:], found[1][2:])
	}
	return nil
}

// CheckSlashes reports an expression that is written as in JavaScript.
func CheckSlashes(source string) error {
	if betweenSlashes.MatchString(source) {
		return errors.New(`the slashes would be looked for too: leave them out and start with (?i) for any letter case, or write \/ if a slash is meant`)
	}
	return nil
}

// MatchesAll reports whether the expression plainly matches every text, as .* and yes|no| do.
func (r *Regexp) MatchesAll() bool {
	tree := parse(r.String())
	return matchesEmpty(tree, syntax.OpBeginText, syntax.OpBeginLine) || matchesEmpty(tree, syntax.OpEndText, syntax.OpEndLine) || spansAll(tree)
}

// matchesEmpty reports whether an expression can match no characters where only the given anchors hold.
func matchesEmpty(tree *syntax.Regexp, anchors ...syntax.Op) bool {
	empty := func(sub *syntax.Regexp) bool { return matchesEmpty(sub, anchors...) }
	switch tree.Op {
	case syntax.OpEmptyMatch, syntax.OpStar, syntax.OpQuest:
		return true
	case syntax.OpAlternate, syntax.OpCapture, syntax.OpPlus:
		return slices.ContainsFunc(tree.Sub, empty)
	case syntax.OpConcat:
		return !slices.ContainsFunc(tree.Sub, func(sub *syntax.Regexp) bool { return !empty(sub) })
	default:
		return slices.Contains(anchors, tree.Op)
	}
}

// spansAll recognises any number of any characters between two anchors.
func spansAll(tree *syntax.Regexp) bool {
	if tree.Op != syntax.OpConcat || len(tree.Sub) != 3 {
		return false
	}
	start, middle, end := tree.Sub[0], tree.Sub[1], tree.Sub[2]
	if middle.Op == syntax.OpCapture {
		middle = middle.Sub[0]
	}
	if middle.Op != syntax.OpStar || !matchesEmpty(start, syntax.OpBeginText, syntax.OpBeginLine) || !matchesEmpty(end, syntax.OpEndText, syntax.OpEndLine) {
		return false
	}
	repeated := middle.Sub[0]
	return repeated.Op == syntax.OpAnyChar || slices.Equal(repeated.Rune, []rune{0, unicode.MaxRune}) ||
		repeated.Op == syntax.OpAnyCharNotNL && end.Op == syntax.OpEndLine
}

// MatchesNone reports whether the expression plainly matches no text, as $100 does.
func (r *Regexp) MatchesNone() bool { return impossible(parse(r.String())) }

func impossible(tree *syntax.Regexp) bool {
	switch tree.Op {
	case syntax.OpCapture, syntax.OpPlus:
		return impossible(tree.Sub[0])
	case syntax.OpAlternate:
		return !slices.ContainsFunc(tree.Sub, func(sub *syntax.Regexp) bool { return !impossible(sub) })
	case syntax.OpConcat:
		for i, sub := range tree.Sub {
			pastEnd := sub.Op == syntax.OpEndText && slices.ContainsFunc(tree.Sub[i:], consumes)
			beforeStart := sub.Op == syntax.OpBeginText && slices.ContainsFunc(tree.Sub[:i], consumes)
			if pastEnd || beforeStart || impossible(sub) {
				return true
			}
		}
		return false
	default:
		return tree.Op == syntax.OpNoMatch
	}
}

func consumes(tree *syntax.Regexp) bool {
	return !matchesEmpty(tree, syntax.OpBeginText, syntax.OpBeginLine, syntax.OpEndText, syntax.OpEndLine, syntax.OpWordBoundary, syntax.OpNoWordBoundary)
}
