package summary

import (
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/gate"
)

// Verification says whether a report is what it claims to be.
type Verification struct {
	Verified bool `json:"verified"`
	// Problem says why not. The fields after Deleted are then empty.
	Problem string `json:"problem,omitempty"`
	// Deleted counts the cases whose evidence was deleted on request.
	Deleted int `json:"evidence_deleted"`

	Decision       gate.Decision `json:"decision,omitempty"`
	SevereFailures []string      `json:"severe_failures,omitzero"`
	ContractID     string        `json:"contract_id,omitempty"`
	ContractDigest evidence.ID   `json:"contract_digest,omitzero"`
	ReportDigest   evidence.ID   `json:"report_digest,omitzero"`
	// Rows counts the rows that the observations were recomputed from. It is 0 for
	// a bare report, whose observations are taken as claimed.
	Rows          int  `json:"rows"`
	DigestChecked bool `json:"digest_checked"`
	Signed        bool `json:"signed"`
	// KeyID is set only if the signature was checked.
	KeyID string `json:"key_id,omitempty"`

	// Details is the decision, as far as the report alone gives it.
	Details *Decision `json:"-"`
}
