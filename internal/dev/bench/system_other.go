//go:build !linux

package main

import (
	"errors"
	"io"
	"math"
	"os"
)

// peakMiB is measured on Linux only.
func peakMiB(*os.ProcessState) float64 { return math.NaN() }

func forgetOwnPeak() {}

func isolate([]string, io.Writer, io.Writer) (done bool, err error) {
	return true, errors.New("-peers needs Linux, to keep them off the network")
}
