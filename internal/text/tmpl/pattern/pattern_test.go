package pattern

import (
	"regexp"
	"regexp/syntax"
	"testing"

	"pgregory.net/rapid"
)

func expressions() *rapid.Generator[string] {
	piece := rapid.SampledFrom([]string{
		`a`, `b`, `-`, ` `, `'`, `\b`, `\B`, `\w`, `\W`, `\d`, `\S`, `.`, `*`, `+`, `?`, `|`, `^`, `$`, `(a|b)`, `(?i-s)`, `(?m)`,
		`[`, `[^`, `]`, `[a-c]`, `[\w-]`, `[^\W\d]`, `[-' ]`, `[[:alpha:]-]`, `\Qa- \E`, `\x2d`, `\-`, `{1,2}`, `\pL`,
	})
	return rapid.Custom(func(t *rapid.T) (source string) {
		for _, p := range rapid.SliceOfN(piece, 1, 6).Draw(t, "pieces") {
			source += p
		}
		return source
	}).Filter(func(source string) bool {
		_, err := regexp.Compile(source)
		return err == nil
	})
}

func TestOnASCIIAllAgreesWithPackageRegexp(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		source, text := expressions().Draw(t, "source"), rapid.StringMatching(`[abA1 '\n\]^-]{0,6}`).Draw(t, "text")
		want := regexp.MustCompile(source).MatchString(text)
		program, err := syntax.Compile(parse(regexp.MustCompile(widen(source)).String()))
		if err != nil || run(program, text) != want {
			t.Fatalf("%q, widened, does not give %v on %q (%v)", source, want, text, err)
		}
		if r, _ := Compile(source); r.MatchesAll() && !want || r.MatchesNone() && want {
			t.Fatalf("%q is taken for a constant, and gives %v on %q", source, want, text)
		}
	})
}

func FuzzWiden(f *testing.F) {
	f.Add(`(?i)\bcan't [\w-]+\Q-\E[^\S ]`)
	f.Fuzz(func(t *testing.T, source string) {
		if _, err := regexp.Compile(source); err != nil || len(source) > 100 {
			t.Skip()
		}
		if _, err := regexp.Compile(widen(source)); err != nil {
			t.Errorf("%q cannot be widened: %v", source, err)
		}
	})
}
