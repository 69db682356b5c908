package gate

import (
	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/stats"
)

// JudgeSettings is what [StandardEstimator] reads in a column's Settings.
type JudgeSettings struct {
	// Estimator is as in [estimate.Verdicts].
	Estimator string `json:"estimator"`
	// Uniform is true if every row had the same chance of a label.
	Uniform bool `json:"uniform,omitzero"`
	// NoJudge is true if only labels answer the criterion.
	NoJudge bool `json:"no_judge,omitzero"`
	// Against has an entry for each requirement that names a baseline.
	Against []Against `json:"against,omitempty"`
	// Drawn counts the labelled pairs in bundles that were made by [estimate.FirstRules].
	Drawn []stats.PairStratum `json:"drawn_pairs,omitempty"`
}

// Value encodes the settings for a [Column].
func (s JudgeSettings) Value() evidence.Value { return valueOf(s) }

func (c *Column) judgeSettings() (s JudgeSettings, err error) {
	if !c.Settings.IsZero() {
		err = json.Unmarshal(c.Settings.JSON(), &s)
	}
	return s, err
}

// calibrationCounts is a calibration as a bundle holds it: with counts, and no names.
type calibrationCounts struct {
	Sample    stats.Sample    `json:"sample"`
	Confusion stats.Confusion `json:"confusion"`
	Rows      int             `json:"rows"`
	Uniform   bool            `json:"uniform"`
}

// CalibrationValue encodes what [StandardEstimator] reads in a column's Calibration.
func CalibrationValue(c estimate.Calibration) evidence.Value {
	return valueOf(calibrationCounts{c.Sample, c.Confusion, c.Rows, c.Uniform})
}

func (c *Column) calibration() (estimate.Calibration, error) {
	var counts calibrationCounts
	err := json.Unmarshal(c.Calibration.JSON(), &counts)
	return estimate.Calibration{Sample: counts.Sample, Confusion: counts.Confusion, Rows: counts.Rows, Uniform: counts.Uniform}, err
}

func valueOf(v any) evidence.Value {
	value, _ := evidence.ParseValue(evidence.Canonical(v)) // canonical JSON is valid
	return value
}

// builtIn has the kind and scale of each unit that a built-in metric can have.
var builtIn = map[estimate.Unit]Column{
	estimate.Milliseconds: {Kind: KindMilliseconds, Scale: 1000},
	estimate.USD:          {Kind: KindMicrounits},
	estimate.Count:        {Kind: KindCount},
	estimate.Bytes:        {Kind: KindBytes},
}

// MetricColumn returns an unnamed column for a metric's values. A user's metric has
// no unit, and takes the kind of the threshold that it is held to.
func MetricColumn(unit estimate.Unit, threshold Kind) Column {
	if column, ok := builtIn[unit]; ok {
		return column
	}
	return Column{Kind: threshold, Scale: 1_000_000}
}

// unit undoes [MetricColumn].
func (c *Column) unit() estimate.Unit {
	for unit, column := range builtIn {
		if column.Kind == c.Kind && column.Scale == c.Scale {
			return unit
		}
	}
	return ""
}

// AmountOfOne is the Amount of a cell whose value is 1. Values are shares, dollars,
// milliseconds, bytes or counts.
func (c *Column) AmountOfOne() float64 { return c.Kind.unitsInOne() * float64(c.scale()) }

// unitsInOne is how many of a kind's smallest units make a value of 1.
func (k Kind) unitsInOne() float64 {
	switch k {
	case KindBasisPoints:
		return 1e4
	case KindMicrounits:
		return 1e6
	default:
		return 1
	}
}
