package gate

import (
	"cmp"
	"io"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
)

// The formats that an encoded file declares.
const (
	ReportFormat = "assay.gate.report/1"
	BundleFormat = "assay.gate.bundle/1"
)

// Decision is a gate's answer.
type Decision string

// Accept needs every requirement to pass; anything else is Reject.
const (
	Accept Decision = "accept"
	Reject Decision = "reject"
)

// Outcome is the result of one requirement.
type Outcome string

// The outcomes. Too little evidence is InsufficientCases whatever the value.
const (
	Passed            Outcome = "passed"
	FailedThreshold   Outcome = "failed_threshold"
	InsufficientCases Outcome = "insufficient_cases"
)

// Reason says more exactly why a requirement did not pass.
type Reason string

// The first three reasons go with FailedThreshold, the rest with InsufficientCases.
const (
	// ValueMisses means that the value itself is on the wrong side.
	ValueMisses Reason = "value_misses"
	// BoundMisses means that the value passes but its interval does not: more cases or labels may settle it.
	BoundMisses Reason = "bound_misses"
	// ApplicationFailed means that a count of failures passes only if the
	// executions in which the application itself failed are left out.
	ApplicationFailed Reason = "application_failed"
	// BelowFloor means that fewer than MinCases distinct cases were judged.
	BelowFloor Reason = "below_floor"
	// TooManyUnknown means that the grader or the instrumentation left too many gaps.
	TooManyUnknown Reason = "too_many_unknown"
	// Unbounded means that the cases are too few to give the bound that is needed.
	Unbounded Reason = "unbounded"
)

// Result is the outcome of one requirement.
type Result struct {
	ID      string  `json:"id"`
	Outcome Outcome `json:"outcome"`
	Reason  Reason  `json:"reason,omitzero"`
	// Use is what was compared with the threshold.
	Use Use `json:"use"`
}

// Report is a decision with everything needed to make it again. It holds no
// time, host or run name, so equal evidence gives equal bytes. Results,
// Observations and the contract's requirements are in the same order.
type Report struct {
	Format string `json:"format"`
	// Rules is the version of the rules by which [Build] computed the observations. It
	// is left out where they were given, and in reports made by [estimate.FirstRules].
	Rules    estimate.Rules `json:"rules,omitzero"`
	Decision Decision       `json:"decision"`
	// Passed and Failed count requirements. Failed includes insufficient cases.
	Passed int `json:"passed"`
	Failed int `json:"failed"`
	// SevereFailures lists the Severe requirements that did not pass.
	SevereFailures     []string      `json:"severe_failures"`
	Results            []Result      `json:"results"`
	ContractDigest     evidence.ID   `json:"contract_digest"`
	ObservationsDigest evidence.ID   `json:"observations_digest"`
	Contract           Contract      `json:"contract"`
	Observations       []Observation `json:"observations"`
	// Redone is what the candidate's run had made again on request. It decides
	// nothing and cannot be recomputed, but the digest and a signature cover it.
	Redone evidence.Redone `json:"redone,omitzero"`
}

// Evaluate applies a contract to one observation for each requirement, in order
// of ID. A rejection is a report, not an error. The error is an [*InvalidError]
// for a bad contract, or a [*MismatchError] for observations that do not fit it.
func Evaluate(contract Contract, observations []Observation) (*Report, error) {
	contract, err := contract.Canonical()
	if err != nil {
		return nil, err
	}
	if err := checkCoverage(contract.Requirements, observations); err != nil {
		return nil, err
	}
	report := &Report{
		Format:             ReportFormat,
		Decision:           Accept,
		SevereFailures:     []string{},
		ContractDigest:     contract.hash(),
		ObservationsDigest: evidence.Hash("gate.observations", observations),
		Contract:           contract,
		Observations:       slices.Clone(observations),
	}
	for i, r := range contract.Requirements {
		result := decide(r, observations[i])
		report.Results = append(report.Results, result)
		if result.Outcome == Passed {
			report.Passed++
			continue
		}
		report.Failed++
		report.Decision = Reject
		if r.Criticality == Severe {
			report.SevereFailures = append(report.SevereFailures, r.ID)
		}
	}
	return report, nil
}

// decide is the whole decision rule for one requirement.
func decide(r Requirement, o Observation) Result {
	result := Result{ID: r.ID, Outcome: InsufficientCases, Use: r.use(o.Correction)}
	accepted := r.accepted()
	point, interval := o.measured()
	switch bound := accepted.worstEnd(interval); {
	case o.Cases < r.MinCases:
		result.Reason = BelowFloor
	case tooManyUnknown(r, o):
		result.Reason = TooManyUnknown
	case !accepted.contains(span{point, point}):
		result.Outcome, result.Reason = FailedThreshold, ValueMisses
	case !accepted.contains(span{point, point + o.ApplicationFailures}):
		result.Outcome, result.Reason = FailedThreshold, ApplicationFailed
	case result.Use == UseValue || accepted.contains(interval):
		result.Outcome = Passed
	case bound == maxAmount || bound == -maxAmount:
		result.Reason = Unbounded
	default:
		result.Outcome, result.Reason = FailedThreshold, BoundMisses
	}
	return result
}

func tooManyUnknown(r Requirement, o Observation) bool {
	if r.capsUnknown() {
		return o.Unknown*wholeRate > r.MaxUnknown.amount*o.total()
	}
	// An UNKNOWN verdict has a worst case, which the value includes. A missing measurement has none.
	return o.Unknown > 0 && !aggregateOf(r.Metric).readsVerdicts()
}

// rules returns the version by which the report's observations are computed from rows.
func (r *Report) rules() estimate.Rules { return cmp.Or(r.Rules, estimate.FirstRules) }

// Digest returns the report's identity, which does not depend on how its JSON is
// spaced. Through the receipts it covers the rows of a bundle too.
func (r *Report) Digest() evidence.ID { return evidence.Hash("gate.report", r) }

// Encode returns the report as indented JSON. Equal reports give equal bytes.
func (r *Report) Encode() ([]byte, error) { return encode(r, jsontext.WithIndent("  ")) }

// Write writes the encoded report, or if privateKey is not nil what [Sign] makes of it.
func (r *Report) Write(w io.Writer, privateKey []byte) error {
	encoded, err := r.Encode()
	if err == nil && privateKey != nil {
		encoded, err = Sign(encoded, privateKey)
	}
	if err == nil {
		_, err = w.Write(encoded)
	}
	return err
}
