package outage

import (
	"errors"

	"github.com/assay-eval/assay/evidence"
)

// Carrier is an error that has been judged.
type Carrier interface {
	error
	Outage() Finding
}

// In returns the finding that an error carries, which is zero if it carries none.
func In(err error) Finding {
	if carrier, ok := errors.AsType[Carrier](err); ok {
		return carrier.Outage()
	}
	return Finding{}
}

// Judge marks the error of a user's code if it is an outage. One that has been
// judged, or that says itself whose failure it is, stays as it is.
func Judge(err error) error {
	if err == nil || errors.As(err, new(Carrier)) || errors.As(err, new(*evidence.Failure)) || errors.As(err, new(*evidence.ApparatusError)) {
		return err
	}
	return OfError(err).Mark(err)
}

// Mark returns err with the finding attached, if that is an outage.
func (f Finding) Mark(err error) error {
	if err == nil || !f.Found() {
		return err
	}
	return &marked{err, f}
}

type marked struct {
	error
	found Finding
}

// Outage implements [Carrier].
func (m *marked) Outage() Finding { return m.found }

// Unwrap returns the error that was marked.
func (m *marked) Unwrap() error { return m.error }
