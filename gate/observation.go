package gate

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-eval/assay/evidence"
)

// maxExecutions keeps a count times 10,000 far inside an int64.
const maxExecutions = 1_000_000_000_000

// Observation is the measured answer to one requirement: a claim, backed by a receipt.
type Observation struct {
	// ID and Metric repeat the requirement's.
	ID     string `json:"id"`
	Metric string `json:"metric"`
	// Value is already rounded against the candidate and, unless the requirement
	// has MaxUnknown, already counts UNKNOWN verdicts against it.
	Value Value `json:"value"`
	// Interval is needed when the requirement uses the bound.
	Interval *Interval `json:"interval,omitzero"`
	// Difference is given for NoWorseThan, and only then. Value is then as judged.
	Difference *Difference `json:"difference,omitzero"`
	// Cases is the number of distinct cases that were judged or measured.
	Cases int64 `json:"cases"`
	// Unknown of Total executions gave no verdict or measurement. If Total is left
	// out it is Cases plus Unknown. Against a baseline both count pairs.
	Unknown int64 `json:"unknown,omitzero"`
	Total   int64 `json:"total,omitzero"`
	// ApplicationFailures is given with a count of failures. It counts the executions
	// in which the application failed before any was seen. Value leaves them out,
	// and the requirement must hold with them as well as without.
	ApplicationFailures int64 `json:"application_failures,omitzero"`
	// Correction is what was done about a model judge. It is empty if there was none.
	Correction Correction `json:"correction,omitzero"`
	// Slice names the worst slice, which the other fields then describe.
	Slice string `json:"slice,omitzero"`
	// Consent is the digest of the manifest that was checked against, if the requirement has one.
	Consent evidence.ID `json:"consent,omitzero"`
	// Receipt is the digest of the per-case evidence.
	Receipt evidence.ID `json:"receipt"`
}

// Interval is a confidence interval around a value. An end that is not set is unbounded.
type Interval struct {
	Low  Value `json:"low,omitzero"`
	High Value `json:"high,omitzero"`
}

// Difference is the candidate minus a baseline, on the same cases. An end of its
// interval that is not set is unbounded.
type Difference struct {
	Baseline evidence.ID `json:"baseline"`
	Value    Delta       `json:"value"`
	Low      Delta       `json:"low,omitzero"`
	High     Delta       `json:"high,omitzero"`
	// OnTheseCases is true if the candidate ties or wins every case, and no label disagrees.
	// The interval then ends at zero. It needs no correction, and says nothing of other cases.
	OnTheseCases bool `json:"on_these_cases,omitzero"`
}

// ParseObservations reads {"observations": [...]}, as another tool may write it.
// An unknown or repeated key is an error.
func ParseObservations(data []byte) ([]Observation, error) {
	data, err := io.ReadAll(asUTF8(bytes.NewReader(data)))
	if err != nil {
		return nil, err
	}
	var file struct {
		Observations []struct {
			Observation
			Cases *int64 `json:"cases"` // left out is not the same as none
		} `json:"observations"`
	}
	err = json.Unmarshal(data, &file, json.RejectUnknownMembers(true), json.WithUnmarshalers(json.UnmarshalFromFunc(readCount)))
	if err != nil {
		return nil, unreadable("observations", data, err)
	}
	observations := make([]Observation, len(file.Observations))
	for i, o := range file.Observations {
		if o.Cases == nil {
			return nil, mismatch(InvalidObservation, o.ID, "no cases given; add the number of distinct cases behind it")
		}
		observations[i] = o.Observation
		observations[i].Cases = *o.Cases
	}
	return observations, nil
}

// readCount reads 500, and also 500.0 and "500", as data tools write it.
func readCount(dec *jsontext.Decoder, n *int64) error {
	token, err := dec.ReadToken()
	if err != nil {
		return err
	}
	if *n, err = strconv.ParseInt(strings.TrimSuffix(token.String(), ".0"), 10, 64); err != nil {
		return fmt.Errorf("%.40q is not a whole number such as 500", token.String())
	}
	return nil
}

func (o Observation) onTheseCases() bool { return o.Difference != nil && o.Difference.OnTheseCases }

func (o Observation) total() int64 { return cmp.Or(o.Total, o.Cases+o.Unknown) }

// measured returns what a comparator looks at, the difference if there is one
// and else the value, with its interval.
func (o Observation) measured() (point int64, interval span) {
	var low, high Delta
	switch {
	case o.Difference != nil:
		point, low, high = o.Difference.Value.amount, o.Difference.Low, o.Difference.High
	case o.Interval != nil:
		point, low, high = o.Value.amount, Delta(o.Interval.Low), Delta(o.Interval.High)
	default:
		point = o.Value.amount
	}
	interval = span{-maxAmount, maxAmount}
	if !low.IsZero() {
		interval.low = low.amount
	}
	if !high.IsZero() {
		interval.high = high.amount
	}
	return point, interval
}

// values returns the size of every typed number in o, the value first.
func (o Observation) values() []Value {
	values := []Value{o.Value}
	var ends []Value
	if o.Interval != nil {
		ends = append(ends, o.Interval.Low, o.Interval.High)
	}
	if d := o.Difference; d != nil {
		values = append(values, d.Value.magnitude())
		ends = append(ends, d.Low.magnitude(), d.High.magnitude())
	}
	for _, end := range ends {
		if !end.IsZero() {
			values = append(values, end)
		}
	}
	return values
}

// validate checks what can be wrong whatever the requirement.
func (o Observation) validate() error {
	for _, v := range o.values() {
		if err := v.Validate(); err != nil {
			return err
		}
	}
	switch {
	case min(o.Cases, o.Unknown, o.Total) < 0 || max(o.Cases, o.Unknown, o.Total) > maxExecutions:
		return fmt.Errorf("cases, unknown and total must be from 0 to %d", int64(maxExecutions))
	case o.ApplicationFailures < 0 || o.ApplicationFailures > o.total() || o.Value.amount > maxAmount-o.ApplicationFailures:
		return errors.New("application_failures must be from 0 to the number of executions")
	case o.total() < o.Cases+o.Unknown:
		return fmt.Errorf("total is %d, fewer than %d cases and %d unknown", o.Total, o.Cases, o.Unknown)
	case o.Receipt.IsZero():
		return errors.New("no receipt given; add the digest of its evidence as sha256:<hex>")
	case !utf8.ValidString(o.Slice):
		return errors.New("its slice is not UTF-8")
	}
	return nil
}
