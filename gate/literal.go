package gate

import (
	"fmt"
	"math/big"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

const (
	anyLiteral       = "a rate (95%), a time (2000ms), a cost ($0.08), a size (64KiB), a whole number (3), true or false"
	maxLiteralLength = 64
)

// unit is one way to write a kind. Size is the unit in the kind's smallest unit.
type unit struct {
	kind Kind
	size int64
}

var (
	literalPattern = regexp.MustCompile(`^(\$?) ?([0-9]+(?:\.[0-9]+)?) ?(%|[a-z]*)$`)

	units = map[string]unit{
		"":  {KindCount, 1},
		"%": {KindBasisPoints, 100}, "bps": {KindBasisPoints, 1},
		"ms": {KindMilliseconds, 1}, "s": {KindMilliseconds, 1000}, "min": {KindMilliseconds, 60_000},
		"$": {KindMicrounits, 1_000_000}, "microunits": {KindMicrounits, 1},
		"b": {KindBytes, 1}, "bytes": {KindBytes, 1},
		"kb": {KindBytes, 1e3}, "mb": {KindBytes, 1e6}, "gb": {KindBytes, 1e9},
		"kib": {KindBytes, 1 << 10}, "mib": {KindBytes, 1 << 20}, "gib": {KindBytes, 1 << 30},
	}
)

// ParseValue reads a literal exactly, in any letter case:
//
//	boolean       true, false
//	count         0, 12
//	basis points  95%, 99.95%, 9500bps
//	milliseconds  2000ms, 1.5s, 2min
//	microunits    $0.08, 80000microunits
//	bytes         512B, 64KiB, 2MiB, 1GiB, 64kB, 2MB, 1GB
//
// It never rounds or guesses. It refuses a bare 0.95, digit separators, negative
// numbers, rates over 100%, and anything finer than the kind's smallest unit.
func ParseValue(literal string) (Value, error) {
	if len(literal) > maxLiteralLength {
		return Value{}, fmt.Errorf("a value has at most %d characters; write %s", maxLiteralLength, anyLiteral)
	}
	text := strings.ToLower(strings.Join(strings.Fields(literal), " ")) // a space may be a no-break one
	if text == "true" || text == "false" {
		return Boolean(text == "true"), nil
	}
	parts := literalPattern.FindStringSubmatch(text)
	if parts == nil {
		return Value{}, malformed(literal, text)
	}
	number := parts[2]
	u, known := units[parts[1]+parts[3]]
	if !known {
		return Value{}, fmt.Errorf("%q has an unknown unit; write %s", literal, anyLiteral)
	}
	amount, _ := new(big.Rat).SetString(number) // the pattern admits only decimals
	fractional := strings.Contains(number, ".")
	if fractional && u.kind == KindCount {
		return Value{}, bareDecimal(literal, amount)
	}
	amount.Mul(amount, big.NewRat(u.size, 1))
	// "2.000ms" is two thousand in much of the world, so a smallest unit takes no point at all.
	if !amount.IsInt() || fractional && u.size == 1 {
		return Value{}, fmt.Errorf("%q is not a whole number of %s; write %s", literal, Value{u.kind, 1}, u.kind.example())
	}
	if !amount.Num().IsInt64() {
		return Value{}, fmt.Errorf("%q is too large; the most is %s", literal, Value{u.kind, u.kind.ceiling()})
	}
	v := Value{u.kind, amount.Num().Int64()}
	if err := v.Validate(); err != nil {
		return Value{}, err
	}
	return v, nil
}

func malformed(literal, text string) error {
	switch {
	case strings.HasPrefix(strings.TrimPrefix(text, "$"), "-"):
		return fmt.Errorf("%q is negative; values start at 0", literal)
	case strings.ContainsAny(text, ",_'"):
		return fmt.Errorf("%q has a separator; write plain digits and a point for decimals, as in 2000ms or 99.5%%", literal)
	}
	return fmt.Errorf("%q is not a value; write %s", literal, anyLiteral)
}

func bareDecimal(literal string, amount *big.Rat) error {
	rate := new(big.Rat).Mul(amount, big.NewRat(wholeRate, 1))
	if rate.IsInt() && rate.Cmp(big.NewRat(wholeRate, 1)) <= 0 {
		return fmt.Errorf("%q has no unit; write %s if it is a rate, or add a unit as in $0.08 or 1.5s",
			literal, BasisPoints(rate.Num().Int64()))
	}
	return fmt.Errorf("%q has no unit, and a count is whole; write %s", literal, anyLiteral)
}

// MarshalText returns the canonical literal of a valid value.
func (v Value) MarshalText() ([]byte, error) {
	if err := v.Validate(); err != nil {
		return nil, err
	}
	return []byte(v.String()), nil
}

// UnmarshalText reads a literal as [ParseValue] does.
func (v *Value) UnmarshalText(text []byte) (err error) {
	*v, err = ParseValue(string(text))
	return err
}

// UnmarshalJSONFrom reads a literal in a JSON string, or a bare 3 or true.
func (v *Value) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	token, err := dec.ReadToken()
	if err != nil {
		return err
	}
	*v, err = ParseValue(token.String())
	return err
}

// MarshalText returns the canonical literal of a valid difference.
func (d Delta) MarshalText() ([]byte, error) {
	if err := d.magnitude().Validate(); err != nil {
		return nil, err
	}
	return []byte(d.String()), nil
}

// UnmarshalText reads a literal as [ParseValue] does, after an optional sign.
func (d *Delta) UnmarshalText(text []byte) error {
	literal, negative := strings.CutPrefix(string(text), "-")
	if !negative {
		literal = strings.TrimPrefix(literal, "+")
	}
	v, err := ParseValue(literal)
	if err != nil {
		return err
	}
	*d = Delta(v)
	if negative {
		d.amount = -d.amount
	}
	return nil
}
