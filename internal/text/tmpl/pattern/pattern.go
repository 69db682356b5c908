// Package pattern matches users' text and regular expressions in every script.
//
// A plain quote, space or hyphen in what is looked for also matches its
// typographic variants. A variant matches only itself.
package pattern

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"
	"sync"
	"unicode/utf8"
)

// Regexp is a regular expression in RE2 syntax whose \b, \d, \s and \w cover
// all of Unicode. It is safe for concurrent use.
type Regexp struct {
	// ascii is the expression as written, which is right for ASCII text.
	ascii *regexp.Regexp
	wide  func() func(text string) bool
}

// Compile reads a regular expression.
func Compile(source string) (*Regexp, error) {
	ascii, err := regexp.Compile(source)
	if err != nil {
		return nil, fmt.Errorf("%w (the syntax is RE2, which has no look-around or back-references)", err)
	}
	return &Regexp{ascii, sync.OnceValue(func() func(string) bool {
		wide := widen(source)
		compiled, err := regexp.Compile(wide)
		if err != nil { // only an expression at the limit of size cannot take wider classes
			return ascii.MatchString
		}
		if !strings.Contains(wide, `\b`) && !strings.Contains(wide, `\B`) {
			return compiled.MatchString
		}
		program, _ := syntax.Compile(parse(wide)) // it has just compiled
		return func(text string) bool { return run(program, text) }
	})}, nil
}

// parse takes an expression that is known to be valid.
func parse(source string) *syntax.Regexp {
	tree, _ := syntax.Parse(source, syntax.Perl)
	return tree.Simplify()
}

// String returns the expression as it was written.
func (r *Regexp) String() string { return r.ascii.String() }

// MatchString reports whether the expression matches somewhere in text.
func (r *Regexp) MatchString(text string) bool {
	if IsASCII(text) {
		return r.ascii.MatchString(text)
	}
	matches := r.wide()
	if matches(text) {
		return true
	}
	visible := withoutInvisible(text, r.String())
	return len(visible) < len(text) && matches(visible)
}

// IsASCII reports whether text holds nothing but ASCII.
func IsASCII(text string) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}
