package gate

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-eval/assay/evidence"
)

// VerifyOptions says what [Verify] should trust.
type VerifyOptions struct {
	// Digest, if set, is the [Report.Digest] that the report must have.
	Digest evidence.ID
	// PublicKey, if set, is the PEM Ed25519 key that must have signed the file.
	PublicKey []byte
	// Estimator recomputes a bundle's intervals and corrected or paired values.
	Estimator Estimator
}

// Verified is a file that passed [Verify]. Its decision may well be Reject.
type Verified struct {
	Report *Report
	// Bundle is nil for a bare report, whose observations are taken as claimed.
	Bundle *Bundle
	// Signed reports whether the file was in an envelope. The signature was checked
	// only if a key was given, and KeyID is then that key's.
	Signed bool
	KeyID  string
}

// VerificationError means that a file was read and is not what it claims to be.
type VerificationError struct {
	// Err says what differs. For tombstones it is or wraps a [*DeletedError].
	Err error
}

func (e *VerificationError) Error() string { return "verification failed: " + e.Err.Error() }

func (e *VerificationError) Unwrap() error { return e.Err }

func failed(format string, args ...any) error {
	return &VerificationError{fmt.Errorf(format, args...)}
}

// Verify reads an encoded report or bundle, signed or not, and recomputes all
// of it. A [*VerificationError] is the answer "no". Any other error means that
// the check could not be made: the file is something else, the key is unusable,
// or an estimator is needed.
func Verify(data []byte, options VerifyOptions) (*Verified, error) {
	data, err := asUTF8(data)
	if err != nil {
		return nil, err
	}
	format, err := formatOf(data)
	if err != nil {
		return nil, err
	}
	var v Verified
	if v.Signed = format == PayloadType; v.Signed {
		if data, v.KeyID, err = openEnvelope(data, options.PublicKey); err != nil {
			return nil, err
		}
		if format, err = formatOf(data); err != nil {
			return nil, err
		}
	} else if options.PublicKey != nil {
		return nil, failed("a key was given, but the file is not signed")
	}

	switch format {
	case ReportFormat:
		v.Report, err = verifyReport(data, options)
	case BundleFormat:
		if v.Bundle, err = verifyBundle(data, options); err == nil {
			v.Report = v.Bundle.Report
		}
	default:
		err = fmt.Errorf("this is not a gate report: its format is %.80q, not %q or %q", format, ReportFormat, BundleFormat)
	}
	if err != nil {
		return nil, err
	}
	return &v, nil
}

// formatOf returns a file's format, or an envelope's payload type. It stops at
// the first, so as not to scan a large bundle twice.
func formatOf(data []byte) (string, error) {
	dec := jsontext.NewDecoder(bytes.NewBuffer(data))
	open, err := dec.ReadToken()
	isObject := err == nil && open.Kind() == '{'
	for err == nil && isObject && dec.PeekKind() != '}' {
		var name, format string
		if err = json.UnmarshalDecode(dec, &name); err != nil {
			break
		}
		if name != "format" && name != "payloadType" {
			err = dec.SkipValue()
		} else if err = json.UnmarshalDecode(dec, &format); err == nil {
			return format, nil
		}
	}
	if err != nil {
		return "", unreadable("report", data, err)
	}
	return "", nil
}

func verifyReport(data []byte, options VerifyOptions) (*Report, error) {
	var stored Report
	if err := json.Unmarshal(data, &stored, json.RejectUnknownMembers(true)); err != nil {
		return nil, &VerificationError{unreadable("report", data, err)}
	}
	report, err := Evaluate(stored.Contract, stored.Observations)
	if err != nil {
		return nil, &VerificationError{err}
	}
	// Comparing the text, not the struct, also catches a dropped zero or a respelled value.
	if err := sameJSON(data, report); err != nil {
		return nil, err
	}
	if digest := report.Digest(); !options.Digest.IsZero() && digest != options.Digest {
		return nil, failed("the report's digest is %s, not the expected %s", digest, options.Digest)
	}
	return report, nil
}

func verifyBundle(data []byte, options VerifyOptions) (*Bundle, error) {
	var stored struct {
		Format    string         `json:"format"`
		Report    jsontext.Value `json:"report"`
		Table     Table          `json:"table"`
		Baselines []Table        `json:"baselines"`
	}
	if err := json.Unmarshal(data, &stored, json.RejectUnknownMembers(true)); err != nil {
		return nil, &VerificationError{unreadable("bundle", data, err)}
	}
	report, err := verifyReport(stored.Report, options)
	if err != nil {
		return nil, err
	}
	// An interval that decides nothing is optional, so it is recomputed only where one is claimed.
	estimator := func(i int) Estimator {
		if o := report.Observations[i]; o.Interval == nil && o.Difference == nil {
			return nil
		}
		return options.Estimator
	}
	if options.Estimator == nil && slices.ContainsFunc(report.Observations, Observation.estimated) {
		return nil, ErrNoEstimator
	}
	bundle, err := build(report.Contract, stored.Table, stored.Baselines, estimator)
	if err != nil {
		return nil, &VerificationError{err}
	}
	if len(bundle.Table.Columns) != len(stored.Table.Columns) || len(bundle.Baselines) != len(stored.Baselines) {
		return nil, failed("the bundle has a column or a baseline that no receipt covers")
	}
	for i, o := range bundle.Report.Observations {
		if claimed := report.Observations[i]; o.Receipt != claimed.Receipt {
			return nil, failed("the rows are not those of the receipt for %q", o.ID)
		} else if !reflect.DeepEqual(o, claimed) {
			return nil, failed("the observation for %q is not what its rows give: %s on %d cases, against the claimed %s on %d",
				o.ID, o.Value, o.Cases, claimed.Value, claimed.Cases)
		}
	}
	return bundle, nil
}

// estimated reports whether an Estimator had a part in an observation made from rows.
func (o Observation) estimated() bool {
	a := aggregateOf(o.Metric)
	return o.Interval != nil || o.Difference != nil && (a == PassRate || a == Mean)
}

// sameJSON names the first place at which stored differs from recomputed, spacing and key order aside.
func sameJSON(stored jsontext.Value, recomputed any) error {
	want, err := json.Marshal(recomputed)
	if err != nil {
		return err
	}
	got, expected := stored.Clone(), jsontext.Value(want)
	keepDigits := []jsontext.Options{jsontext.CanonicalizeRawInts(false), jsontext.CanonicalizeRawFloats(false)}
	if err := errors.Join(got.Canonicalize(keepDigits...), expected.Canonicalize(keepDigits...)); err != nil {
		return err
	}
	if bytes.Equal(got, expected) {
		return nil
	}
	a, b := jsontext.NewDecoder(bytes.NewReader(got)), jsontext.NewDecoder(bytes.NewReader(expected))
	for {
		x, errA := a.ReadToken()
		y, errB := b.ReadToken()
		if err := errors.Join(errA, errB); err != nil {
			return &VerificationError{err}
		}
		if x.Kind() != y.Kind() || x.String() != y.String() {
			return failed("at %.200q the report has %.80q, but its contract and observations give %.80q",
				b.StackPointer(), x.String(), y.String())
		}
	}
}
