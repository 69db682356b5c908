package report

import "slices"

// WithoutText returns a copy of the report without the reasons and error messages,
// which may quote a case or an answer.
func (r RunReport) WithoutText() RunReport {
	r.Criteria, r.Metrics, r.ErrorMessages = slices.Clone(r.Criteria), slices.Clone(r.Metrics), nil
	for i := range r.Criteria {
		r.Criteria[i].UnknownReason = nil
	}
	for i := range r.Metrics {
		r.Metrics[i].MissingReason = nil
	}
	return r
}
