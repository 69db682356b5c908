package judge

import (
	"errors"
	"golang.org/x/text/unicode/norm"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// numeral is a number as it is written in text.
type numeral struct {
	text string
	// readings are the numbers that it may stand for. Most numerals have one.
	readings []float64
	// swapped is what 1,250 or 1.250 means where the comma is the decimal mark, or else NaN.
	swapped float64
}

// groupMark stands for the separators that only ever group digits.
const groupMark = "'"

var (
	numberSpellings = strings.NewReplacer(
		`{,}`, ",", `{.}`, ".", `,\!`, ",", `\,`, groupMark, `\;`, groupMark, `\:`, groupMark, `\ `, groupMark, `\$`, "$",
		"\u00a0", groupMark, "\u2007", groupMark, "\u2009", groupMark, "\u202f", groupMark, "_", groupMark, "’", groupMark, "٬", groupMark,
		`\thinspace `, groupMark, "~", " ", "，", " ", "½", ".5", "¼", ".25", "¾", ".75",
		"٫", ".", "．", ".", "⁄", "/", "−", "-", "–", "-", "‐", "-", "‑", "-", "－", "-", "\u200e", "", "\u200f", "", "\u061c", "")
	powerOfTen    = regexp.MustCompile(`(\d)[' ]?(?:[×x*·]|\\times|\\cdot)[' ]?10\^\{?(-?\d+)\}?`)
	superscript   = regexp.MustCompile(`\d⁻?[⁰¹²³⁴-⁹]+`)
	latexFraction = regexp.MustCompile(`\\[dt]?frac\{(-?\d+)\}\{(\d+)\}`)

	// writtenNumber captures a sign, digits with all that may join them, an exponent, a
	// divisor or power, and the letters after it. A hyphen after a letter or a digit, as in 10-20, is no sign.
	writtenNumber = regexp.MustCompile(`(?:\B(-)\p{Sc}?)?(\d+(?:[.,]\d+|[' ]\d{3}\b)*|\B\.\d+)([eE][-+]?\d+)?(/\d+|\^\{?-?\d+)?` +
		`([' ]?\pL[\pL\pM]*)?`)

	withPoint     = regexp.MustCompile(`^(?:\d*|[1-9]\d{0,2}(?:(?:,\d{3})+|(?:,\d\d)+,\d{3}|(?:[' ]\d{3})+))(?:\.\d+|\.\d{3}(?:[' ]\d{3})+)?$`)
	withComma     = regexp.MustCompile(`^(?:\d+|[1-9]\d{0,2}(?:(?:\.\d{3})+|(?:[' ]\d{3})+))(?:,\d+)?$`)
	suggestsComma = regexp.MustCompile(`\d[' ]?(?:€|(?i:euro?s?)\b)|\d\.\d{3},\d|(?:^|[^\d,.])\d+,\d\d?(?:$|[^\d,])`)
)

// numeralsIn finds the numbers in text, in the digits of any script.
func numeralsIn(text string) []numeral {
	text = superscript.ReplaceAllStringFunc(strings.Map(asciiDigit, text), func(power string) string {
		return power[:1] + "^" + norm.NFKC.String(power[1:])
	})
	text = moneyScale.ReplaceAllStringFunc(numberSpellings.Replace(text), strings.ToUpper)
	text = powerOfTen.ReplaceAllString(text, "${1}e$2")
	text = latexFraction.ReplaceAllStringFunc(text, func(fraction string) string {
		parts := latexFraction.FindStringSubmatch(fraction)
		// An exponent keeps a fraction such as 1.125 from looking like grouped digits.
		return strconv.FormatFloat(parseDigits(parts[1])/parseDigits(parts[2]), 'e', -1, 64)
	})
	found := writtenNumber.FindAllStringSubmatch(text, -1)
	if len(found) == 0 {
		return nil
	}
	commaInUse := suggestsComma.MatchString(text)
	numerals := make([]numeral, len(found))
	for i, parts := range found {
		numerals[i] = readNumeral(parts, commaInUse)
	}
	return numerals
}

// readNumeral takes a match of writtenNumber.
func readNumeral(parts []string, commaInUse bool) numeral {
	sign, digits, exponent, operation := parts[1], parts[2], parts[3], parts[4]
	scale, factor := scaleOf(parts[5])
	written := strings.TrimSuffix(parts[0], parts[5]) + scale
	n := numeral{text: strings.ReplaceAll(written, groupMark, " "), swapped: math.NaN()}
	byPoint := parseDigits(sign + strings.ReplaceAll(digits, ",", "") + exponent)
	byComma := parseDigits(sign + strings.NewReplacer(".", "", ",", ".").Replace(digits) + exponent)
	// The digits may be a list, as in 1,2 or 7 250, which ends in its last member.
	last := parseDigits(digits[strings.LastIndexAny(digits, ", "+groupMark)+1:] + exponent)
	switch point, comma := withPoint.MatchString(digits), withComma.MatchString(digits); {
	case point && comma && byPoint != byComma && exponent == "" && commaInUse:
		n.readings = []float64{byPoint, byComma}
	case point && comma && byPoint != byComma && exponent == "":
		n.readings, n.swapped = []float64{byPoint}, byComma
	case point:
		n.readings = []float64{byPoint}
	case comma && strings.ContainsAny(digits, "."+groupMark):
		n.readings = []float64{byComma}
	case comma:
		n.readings = []float64{byComma, last}
	case strings.Contains(digits, groupMark) && !math.IsNaN(byPoint):
		n.readings = []float64{byPoint, last}
	case math.IsNaN(last): // a date or a version
		n.readings = []float64{parseDigits(digits[strings.LastIndex(digits, ".")+1:] + exponent)}
	default:
		n.readings = []float64{last}
	}
	if at := strings.LastIndex(digits, " "); at >= 0 {
		alone := readNumeral([]string{"", "", digits[at+1:], exponent, "", ""}, commaInUse)
		n.readings = slices.Compact(append(n.readings, alone.readings...))
	}
	first := n.readings[0]
	if divisor, ok := strings.CutPrefix(operation, "/"); ok {
		n.readings = append(n.readings, first/parseDigits(divisor), parseDigits(divisor))
	} else if power := parseDigits(strings.TrimLeft(operation, "^{")); operation != "" {
		n.readings = append(n.readings, math.Pow(first, power), power)
	}
	if scale != "" {
		n.readings = append(n.readings, first*factor)
	}
	return n
}

var groupMarks = strings.NewReplacer(groupMark, "", " ", "")

// parseDigits returns NaN for what is no number, and infinity for one too large.
func parseDigits(digits string) float64 {
	number, err := strconv.ParseFloat(groupMarks.Replace(digits), 64)
	if errors.Is(err, strconv.ErrSyntax) {
		return math.NaN()
	}
	return number
}

// asciiDigit relies on Unicode keeping each script's digits together, from 0 to 9.
func asciiDigit(r rune) rune {
	if r <= unicode.MaxASCII || !unicode.IsDigit(r) {
		return r
	}
	start := r
	for unicode.IsDigit(start - 1) {
		start--
	}
	return '0' + (r-start)%10
}

// describeReadings says that a numeral has several.
func describeReadings(text string, readings ...float64) string {
	written := make([]string, len(readings))
	for i, reading := range readings {
		written[i] = plain(reading)
	}
	return quote(text) + " can be read as " + strings.Join(slices.Compact(written), " or ")
}
