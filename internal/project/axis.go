package project

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// The axes that every goal has.
const (
	// QualityAxis is the mean of the goal's primary measure.
	QualityAxis = "quality"
	// CostAxis is the mean cost of an execution, in dollars.
	CostAxis = "cost"
	// SpeedAxis is the 95th percentile of latency, in milliseconds.
	SpeedAxis = "speed"
)

// Axis is something that a goal weighs.
type Axis struct {
	Limit     string    `json:"limit,omitempty" jsonschema:"The worst value that a recommended arm may have, such as $0.002, 800ms, 90% or 3."`
	Direction Direction `json:"direction,omitempty" typed:"word" jsonschema:"higher or lower. The default is the measure's own."`
}

// AxisNames lists the built-in axes and then the goal's own.
func (g *Goal) AxisNames() []string {
	names := []string{QualityAxis, CostAxis, SpeedAxis}
	for _, name := range g.Axes.Names() {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// Bound returns the limit in dollars, in milliseconds, as a share or as a plain
// number. It is false if there is no limit or it cannot be read.
func (a Axis) Bound() (float64, bool) {
	bound, _, ok := a.read()
	return bound, ok
}

// read returns the limit and its unit, which is "ms", "$", "%" or empty.
func (a Axis) read() (bound float64, unit string, ok bool) {
	text := strings.Join(strings.Fields(a.Limit), "")
	if number, dollars := strings.CutPrefix(text, "$"); dollars {
		text, unit = number, "$"
	} else if number, percent := strings.CutSuffix(text, "%"); percent {
		text, unit = number, "%"
	}
	bound, err := strconv.ParseFloat(text, 64)
	if d := new(yamlfile.Duration); err != nil && unit == "" && d.UnmarshalText([]byte(text)) == nil {
		return float64(*d) / float64(time.Millisecond), "ms", true
	}
	if unit == "%" {
		bound /= 100
	}
	return bound, unit, err == nil && !math.IsNaN(bound) && !math.IsInf(bound, 0)
}

// CheckRate refuses a limit that no pass rate could be held to.
func (a Axis) CheckRate() error {
	if bound, unit, ok := a.read(); ok && (unit == "ms" || unit == "$" || bound < 0 || bound > 1) {
		return yamlfile.At(fmt.Errorf("this limits a pass rate: write one such as 90%% or 0.9, and not %s", a.Limit), "limit")
	}
	return nil
}

func (a Axis) validate(name string) error {
	var direction, limit error
	switch {
	case a.Direction == "":
	case slices.Contains([]string{QualityAxis, CostAxis, SpeedAxis}, name):
		direction = fmt.Errorf("the direction of %s is not set here: remove this key", name)
	default:
		direction = oneOf(a.Direction, Higher, Lower)
	}
	switch bound, unit, ok := a.read(); {
	case a.Limit == "":
	case name == SpeedAxis && unit != "ms":
		limit = errors.New("write a time with its unit, such as 800ms or 2s")
	case name == CostAxis && (!ok || bound < 0 || unit == "ms" || unit == "%"):
		limit = errors.New("write dollars for one case, such as $0.002")
	case !ok:
		limit = errors.New("write a number, such as 3, 90%, $0.002 or 800ms")
	}
	return errors.Join(yamlfile.At(direction, "direction"), yamlfile.At(limit, "limit"))
}
