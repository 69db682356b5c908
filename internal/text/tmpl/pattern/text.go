package pattern

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// variants holds the typographic forms of each plain character.
var variants = map[rune]string{
	'\'': "‘’‚‛ʼ′＇‹›",
	'"':  "“”„‟″＂«»",
	'-':  "\u2010\u2011\u2012\u2013\u2014\u2015\u2212\u05be\ufe63\uff0d",
	' ':  "\u00a0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u202f\u205f\u3000",
}

var plainForms = func() map[rune]rune {
	forms := map[rune]rune{}
	for plain, list := range variants {
		for _, variant := range list {
			forms[variant] = plain
		}
	}
	return forms
}()

func plainForm(r rune) rune {
	if r < utf8.RuneSelf {
		return r
	}
	if plain, ok := plainForms[r]; ok {
		return plain
	}
	return r
}

// withoutInvisible drops soft hyphens, zero-width spaces and marks of direction,
// but for those that are being looked for.
func withoutInvisible(text, wanted string) string {
	return strings.Map(func(r rune) rune {
		if r < utf8.RuneSelf {
			return r
		}
		invisible := r == '\u00ad' || r == '\u200b' || r == '\u2060' || r == '\ufeff' || unicode.Is(unicode.Bidi_Control, r)
		if invisible && !strings.ContainsRune(wanted, r) {
			return -1
		}
		return r
	}, text)
}

// Contains reports whether text holds the needle.
func Contains(text, needle string) bool {
	if found := strings.Contains(text, needle); found || IsASCII(text) {
		return found
	}
	text = withoutInvisible(text, needle)
	plain := strings.Map(plainForm, needle)
	if found := strings.Contains(strings.Map(plainForm, text), plain); !found || plain == needle {
		return found
	}
	for i := range text {
		if _, ok := cutPrefix(text[i:], needle); ok {
			return true
		}
	}
	return false
}

// HasPrefix reports whether text starts with the needle.
func HasPrefix(text, needle string) bool {
	_, ok := cutPrefix(withoutInvisible(text, needle), needle)
	return ok
}

// HasSuffix reports whether text ends with the needle.
func HasSuffix(text, needle string) bool {
	text = withoutInvisible(text, needle)
	start := len(text)
	for range utf8.RuneCountInString(needle) {
		_, size := utf8.DecodeLastRuneInString(text[:start])
		start -= size
	}
	_, ok := cutPrefix(text[start:], needle)
	return ok
}

// Equal reports whether text is the needle and no more.
func Equal(text, needle string) bool {
	rest, ok := cutPrefix(withoutInvisible(text, needle), needle)
	return ok && rest == ""
}

func cutPrefix(text, needle string) (rest string, ok bool) {
	for _, want := range needle {
		got, size := utf8.DecodeRuneInString(text)
		if size == 0 || got != want && plainForm(got) != want {
			return "", false
		}
		text = text[size:]
	}
	return text, true
}
