package outage

import "errors"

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
