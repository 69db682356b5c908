package gate

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"reflect"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
)

// VerifyOptions says what [Verify] should trust.
type VerifyOptions struct {
	// Digest, if set, is the [Report.Digest] that the report must have.
	Digest evidence.ID
	// PublicKey, if set, is the PEM Ed25519 key that must have signed the file.
	PublicKey []byte
	// Estimator recomputes a bundle's intervals and corrected or paired values. The
	// default is [StandardEstimator], which assay's own bundles were made with.
	Estimator Estimator
}

// Verified is a file that passed [Verify]. Its decision may well be Reject.
type Verified struct {
	Report *Report
	// Bundle is nil for a bare report, whose observations are taken as claimed.
	Bundle *Bundle
	// Signed reports whether the report was in an envelope. The signature was checked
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
// the check could not be made: the file is something else, or the key is unusable.
//
// A bundle is read once, and its rows take no more memory than in a [Table].
func Verify(file io.Reader, options VerifyOptions) (v *Verified, err error) {
	source := &watched{Reader: file}
	format, file, err := formatOf(source)
	switch {
	case err != nil:
	case format == BundleFormat:
		v, err = verifyBundle(file, options)
	default:
		v, err = verifyBare(file, options)
	}
	if source.err != nil {
		return nil, source.err
	}
	return v, err
}

// watched keeps a failure to read, which says nothing against the file's content.
type watched struct {
	io.Reader
	err error
}

func (w *watched) Read(p []byte) (int, error) {
	n, err := w.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		w.err = err
	}
	return n, err
}

// verifyBare verifies a report, which may be in an envelope.
func verifyBare(file io.Reader, options VerifyOptions) (*Verified, error) {
	var v Verified
	format, data, err := readWhole(file)
	v.Signed = format == PayloadType
	if err == nil && v.Signed {
		if data, v.KeyID, err = openEnvelope(data, options.PublicKey); err == nil {
			format, data, err = readWhole(bytes.NewReader(data))
		}
	}
	switch {
	case err != nil:
	case !v.Signed && options.PublicKey != nil:
		err = failed("a key was given, but the file is not signed")
	case format != ReportFormat:
		err = fmt.Errorf("this is not a gate report: its format is %.80q, not %q or %q", format, ReportFormat, BundleFormat)
	default:
		v.Report, err = verifyReport(data, options)
	}
	if err != nil {
		return nil, err
	}
	return &v, nil
}

func readWhole(file io.Reader) (format string, data []byte, err error) {
	if format, file, err = formatOf(file); err == nil {
		data, err = io.ReadAll(file)
	}
	return format, data, err
}

func verifyReport(data []byte, options VerifyOptions) (*Report, error) {
	var stored Report
	if err := json.Unmarshal(data, &stored, json.RejectUnknownMembers(true)); err != nil {
		return nil, &VerificationError{unreadable("report", data, err)}
	}
	if stored.Rules > estimate.CurrentRules {
		return nil, failed("the report names version %d of the rules, and this assay knows them up to version %d: verify it with a later assay",
			stored.Rules, estimate.CurrentRules)
	}
	if stored.Rules != 0 && stored.Rules <= estimate.FirstRules {
		return nil, failed("no report names version %d of the rules", stored.Rules)
	}
	report, err := Evaluate(stored.Contract, stored.Observations)
	if err != nil {
		return nil, &VerificationError{err}
	}
	report.Rules, report.Redone = stored.Rules, stored.Redone
	// Comparing the text, not the struct, also catches a dropped zero or a respelled value.
	if err := sameJSON(data, report); err != nil {
		return nil, err
	}
	if digest := report.Digest(); !options.Digest.IsZero() && digest != options.Digest {
		return nil, failed("the report's digest is %s, not the expected %s", digest, options.Digest)
	}
	return report, nil
}

func verifyBundle(file io.Reader, options VerifyOptions) (*Verified, error) {
	var stored bundleFile
	if err := json.UnmarshalRead(file, &stored, json.RejectUnknownMembers(true)); err != nil {
		return nil, &VerificationError{unreadable("bundle", nil, err)}
	}
	if format, _, _ := formatOf(bytes.NewReader(stored.Report)); format != ReportFormat && format != PayloadType {
		return nil, failed("the bundle has no report")
	}
	v, err := verifyBare(bytes.NewReader(stored.Report), options)
	if err != nil {
		return nil, err
	}
	var tables []*Table
	for _, f := range append([]tableFile{stored.Table}, stored.Baselines...) {
		t, err := f.table()
		if err != nil {
			return nil, &VerificationError{err}
		}
		tables = append(tables, t)
	}
	if v.Bundle, err = rebuild(v.Report, tables[0], tables[1:], options); err != nil {
		return nil, err
	}
	return v, nil
}

// rebuild makes a verified report again from the tables that are said to be behind it.
func rebuild(report *Report, candidate *Table, baselines []*Table, options VerifyOptions) (*Bundle, error) {
	// An interval that decides nothing is optional, so it is recomputed only where one is claimed.
	estimator := func(i int) Estimator {
		if o := report.Observations[i]; o.Interval == nil && o.Difference == nil {
			return nil
		}
		if options.Estimator == nil {
			return StandardEstimator
		}
		return options.Estimator
	}
	read, err := columnsRead(report.Contract, candidate)
	if err != nil {
		return nil, &VerificationError{err}
	}
	bundle, err := build(report.rules(), report.Contract, candidate, baselines, estimator)
	if err != nil {
		return nil, &VerificationError{err}
	}
	bundle.Report.Redone = report.Redone
	if len(read) != len(candidate.columns) || len(bundle.Baselines) != len(baselines) {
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
