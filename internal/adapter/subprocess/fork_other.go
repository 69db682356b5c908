//go:build !linux

package subprocess

import (
	"context"
	"errors"
	"os"
)

// canFork is false, since the system libraries of macOS do not survive a fork, and Windows has none.
const canFork = false

type template struct{}

func newTemplate() (*template, *os.File, error)          { return nil, nil, errors.ErrUnsupported }
func (*template) adopt(*process)                         {}
func (*template) fork(context.Context) (*process, error) { return nil, errors.ErrUnsupported }
func (*template) close()                                 {}
func (*template) discard()                               {}
