package judge

import "regexp"

// scales are the words and letters that multiply the number before them. Each pattern
// is matched against the letters that follow a number, with any space between.
var scales = []struct {
	pattern *regexp.Regexp
	factor  float64
}{
	{scaleWord(`dozens?`), 12},
	{scaleWord(`hundreds?|hundert`), 1e2},
	{scaleWord(`k|thousands?|grand|tausend|tsd|mil|mille|mila|duizend|тыс\pL*`), 1e3},
	{scaleWord(`lakhs?|lacs?|लाख`), 1e5},
	{scaleWord(`mill?i?[oó]n(s|en|es|e|i|er)?|milh(ão|ões)|miljoen|mio|mill?n|mln|mn|млн|миллион\pL*`), 1e6},
	{scaleWord(`crores?|करोड़`), 1e7},
	{scaleWord(`billions?|bn|bln|mill?iard\pL*|miljard\pL*|bilh(ão|ões)|mrd|mld|млрд|миллиард\pL*`), 1e9},
	{scaleWord(`trillions?|tn|trn|billionen|bill(ón|ones)|трлн`), 1e12},
	// In lower case these are units, and so is B or T after a space.
	{regexp.MustCompile(`^[' ]?MM?$`), 1e6},
	{regexp.MustCompile(`^B$`), 1e9},
	{regexp.MustCompile(`^T$`), 1e12},
	// These scripts put no space after a word.
	{regexp.MustCompile(`^[' ]?(?:[万萬][億亿]|兆)`), 1e12},
	{regexp.MustCompile(`^[' ]?[億亿억]`), 1e8},
	{regexp.MustCompile(`^[' ]?(?:千[万萬]|천만)`), 1e7},
	{regexp.MustCompile(`^[' ]?(?:百[万萬]|백만)`), 1e6},
	{regexp.MustCompile(`^[' ]?[万萬만]`), 1e4},
	{regexp.MustCompile(`^[' ]?[千천]`), 1e3},
}

// moneyScale matches an amount whose letter is a scale in either case, as in $5m.
var moneyScale = regexp.MustCompile(`\p{Sc}\d[\d.,]*(?: ?mm?|[bt])\b`)

func scaleWord(words string) *regexp.Regexp { return regexp.MustCompile(`^[' ]?(?i:` + words + `)$`) }

// scaleOf returns the part of the letters after a number that is a scale, or "".
func scaleOf(letters string) (written string, factor float64) {
	if letters == "" {
		return "", 1
	}
	for _, scale := range scales {
		written = scale.pattern.FindString(letters)
		if written != "" {
			return written, scale.factor
		}
	}
	return "", 1
}
