package notice

import (
	"errors"
	"fmt"
	"slices"
)

// Error is an error with a code, and with advice on how to put it right. Its
// message says only what is wrong: [Explain] adds the advice.
type Error struct {
	// Code is empty if the error only adds advice to its cause.
	Code   Code
	Err    error
	Advice Advice
	// Option is the one whose value is at fault. It may be empty.
	Option Option
}

// Errorf returns an error with a code, formatted as by [fmt.Errorf].
func Errorf(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Err: fmt.Errorf(format, args...)}
}

// Wrap returns an error that keeps err's code and advice, and can be given more
// advice. err must not be nil.
func Wrap(err error) *Error { return &Error{Err: err} }

// Advise returns the error with advice, as [Advice] describes.
func (e *Error) Advise(format string, args ...any) *Error {
	return &Error{Code: e.Code, Err: e.Err, Option: e.Option, Advice: Advice{Format: format, Args: args}}
}

// In returns the error as a fault in an option's value. [Explain] names the option first.
func (e *Error) In(option Option) *Error {
	return &Error{Code: e.Code, Err: e.Err, Option: option, Advice: e.Advice}
}

// Error says what is wrong.
func (e *Error) Error() string { return e.Err.Error() }

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Err }

// Coded is an error of another type than [Error] that has a code.
type Coded interface {
	error
	ErrorCode() Code
}

// CodeOf returns the code of the outermost [Error] in err that has one, else that of
// a [Coded] error in it, or else [Failed].
func CodeOf(err error) Code {
	for _, e := range within(err) {
		if e.Code != "" {
			return e.Code
		}
	}
	if coded, ok := errors.AsType[Coded](err); ok {
		return coded.ErrorCode()
	}
	return Failed
}

// NextAfter returns the outermost action that err advises, or nil.
func NextAfter(err error) *Action {
	for _, e := range within(err) {
		if action := e.Advice.Action(); action != nil {
			return action
		}
	}
	return nil
}

// Explain returns err's message followed by all its advice, that of a cause first.
func Explain(err error, s Speller) string {
	message, found := escape(s, err.Error()), within(err)
	given := map[string]bool{}
	for _, e := range slices.Backward(found) {
		if option := e.Option; option != "" {
			message = s.Option(option) + ": " + message
		}
		advice := e.Advice
		if words := advice.Spell(s); !given[words] {
			given[words] = true
			message = advice.follow(message, s)
		}
	}
	return message
}

// within lists each [Error] in err's tree, the outermost first.
func within(err error) (found []*Error) {
	for ; err != nil; err = errors.Unwrap(err) {
		switch err := err.(type) { //nolint:errorlint // Every link of the chain is visited.
		case *Error:
			found = append(found, err)
		case interface{ Unwrap() []error }:
			for _, each := range err.Unwrap() {
				found = append(found, within(each)...)
			}
		}
	}
	return found
}
