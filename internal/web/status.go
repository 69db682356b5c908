package web

import (
	"errors"
	"net/http"

	"github.com/assay-eval/assay/notice"
)

// statusOf returns the HTTP status of an error, which follows from its code. Scripts
// take 422 to mean that sending the same again cannot help.
func statusOf(err error) int {
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return http.StatusRequestEntityTooLarge
	}
	if denied, ok := errors.AsType[*statusError](err); ok {
		return denied.status
	}
	switch notice.CodeOf(err) {
	case notice.NotFound:
		return http.StatusNotFound
	case notice.Locked, notice.StoreTrouble:
		return http.StatusServiceUnavailable
	case notice.InvalidFile: // the server is sound, and the request can succeed once the file is put right
		return http.StatusConflict
	case notice.Failed, notice.NoProject, notice.Stopped:
		return http.StatusInternalServerError
	default:
		return http.StatusUnprocessableEntity
	}
}

// statusError refuses a visitor who lacks a token, or the right one.
type statusError struct {
	status int
	error
}

func (e *statusError) Unwrap() error { return e.error }

// ErrorCode makes the error a [notice.Coded].
func (*statusError) ErrorCode() notice.Code { return notice.Refused }

// invalid marks an error as the visitor's to put right, unless its code says so
// already. Nil stays nil.
func invalid(err error) error {
	if err == nil || statusOf(err) != http.StatusInternalServerError && notice.CodeOf(err) != notice.InvalidFile {
		return err
	}
	return notice.Errorf(notice.InvalidRequest, "%w", err)
}

// notFound says that a path names nothing.
func notFound(format string, args ...any) *notice.Error {
	return notice.Errorf(notice.NotFound, format, args...)
}
