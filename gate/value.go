package gate

import (
	"fmt"
	"strconv"
	"strings"
)

// Kind is the type of a [Value]. Values of different kinds never compare.
type Kind string

// The kinds, each named for its smallest unit.
const (
	KindBoolean      Kind = "boolean"
	KindCount        Kind = "count"
	KindBasisPoints  Kind = "basis_points"
	KindMilliseconds Kind = "milliseconds"
	KindMicrounits   Kind = "microunits"
	KindBytes        Kind = "bytes"
)

const (
	wholeRate = 10_000 // 100% in basis points
	maxAmount = 1<<63 - 1
)

// ceiling returns the largest legal amount of the kind.
func (k Kind) ceiling() int64 {
	switch k {
	case KindBoolean:
		return 1
	case KindBasisPoints:
		return wholeRate
	default:
		return maxAmount
	}
}

// example shows how to write a value of the kind. It is empty for an unknown kind.
func (k Kind) example() string {
	return map[Kind]string{
		KindBoolean:      "true or false",
		KindCount:        "a whole number such as 3",
		KindBasisPoints:  "a rate such as 95% or 9500bps",
		KindMilliseconds: "a time such as 2000ms or 2s",
		KindMicrounits:   "a cost such as $0.08 or 80000microunits",
		KindBytes:        "a size such as 512B or 64KiB",
	}[k]
}

// Value is a whole, non-negative amount of one [Kind]. It is written as a literal
// such as 95%, 2000ms or $0.08; see [ParseValue]. The zero Value means "not set".
type Value struct {
	kind   Kind
	amount int64
}

// Boolean returns true or false as a Value.
func Boolean(b bool) Value {
	if b {
		return Value{KindBoolean, 1}
	}
	return Value{KindBoolean, 0}
}

// Count returns a number of things.
func Count(n int64) Value { return Value{KindCount, n} }

// BasisPoints returns a rate in hundredths of a percent, from 0 to 10,000.
func BasisPoints(n int64) Value { return Value{KindBasisPoints, n} }

// Milliseconds returns a duration.
func Milliseconds(n int64) Value { return Value{KindMilliseconds, n} }

// Microunits returns a cost in millionths of the policy's currency.
func Microunits(n int64) Value { return Value{KindMicrounits, n} }

// Bytes returns a size. The requirement's metric names what was sized.
func Bytes(n int64) Value { return Value{KindBytes, n} }

// Kind returns the value's type, or "" if it is not set.
func (v Value) Kind() Kind { return v.kind }

// Amount returns the value in its kind's smallest unit. True is 1.
func (v Value) Amount() int64 { return v.amount }

// IsZero reports whether the value is not set. Count(0) is set.
func (v Value) IsZero() bool { return v.kind == "" }

// Equal reports whether both kind and amount are the same.
func (v Value) Equal(other Value) bool { return v == other }

// Validate refuses a value that is not set, is negative, or is a rate over 100%.
func (v Value) Validate() error {
	switch {
	case v.IsZero():
		return fmt.Errorf("no value given; write %s", anyLiteral)
	case v.amount < 0:
		return fmt.Errorf("%d %s is negative; values start at 0", v.amount, v.kind)
	case v.amount > v.kind.ceiling():
		return fmt.Errorf("%s is over 100%%; write %s", v, v.kind.example())
	}
	return nil
}

// String returns the one canonical literal for the value, or "" if it is not set.
func (v Value) String() string {
	digits := strconv.FormatInt(v.amount, 10)
	switch v.kind {
	case KindBoolean:
		return strconv.FormatBool(v.amount != 0)
	case KindCount:
		return digits
	case KindBasisPoints:
		return decimal(v.amount, 2) + "%"
	case KindMilliseconds:
		return digits + "ms"
	case KindMicrounits:
		return "$" + decimal(v.amount, 6)
	case KindBytes:
		return formatBytes(v.amount)
	}
	return ""
}

// decimal prints n with its last places digits after the point, less trailing zeros.
func decimal(n int64, places int) string {
	digits := fmt.Sprintf("%0*d", places+1, n)
	point := len(digits) - places
	return strings.TrimSuffix(digits[:point]+"."+strings.TrimRight(digits[point:], "0"), ".")
}

func formatBytes(n int64) string {
	unit := "B"
	for _, larger := range []string{"KiB", "MiB", "GiB"} {
		if n == 0 || n%1024 != 0 {
			break
		}
		n, unit = n/1024, larger
	}
	return strconv.FormatInt(n, 10) + unit
}

// Delta is a signed difference between two values of one kind, written like
// -1.5% or +20ms. The zero Delta means "not set".
type Delta struct {
	kind   Kind
	amount int64
}

// NewDelta returns a difference of amount, in the kind's smallest unit.
func NewDelta(kind Kind, amount int64) Delta { return Delta{kind, amount} }

// Kind returns the type of the values that were subtracted.
func (d Delta) Kind() Kind { return d.kind }

// Amount returns the difference in its kind's smallest unit.
func (d Delta) Amount() int64 { return d.amount }

// IsZero reports whether the difference is not set.
func (d Delta) IsZero() bool { return d.kind == "" }

// Equal reports whether both kind and amount are the same.
func (d Delta) Equal(other Delta) bool { return d == other }

// String returns the canonical literal, which always has a sign, or "" if it is not set.
func (d Delta) String() string {
	switch {
	case d.IsZero():
		return ""
	case d.amount < 0:
		return "-" + d.magnitude().String()
	}
	return "+" + d.magnitude().String()
}

func (d Delta) magnitude() Value { return Value{d.kind, max(d.amount, -d.amount)} }
