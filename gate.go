package assay

import (
	"context"

	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/view"
	"github.com/assay-eval/assay/summary"
)

type (
	// Decision is what assay gate --json prints. [summary.Decision] lists its fields.
	Decision = summary.Decision
	// Verification is what assay verify --json prints. [summary.Verification] lists its fields.
	Verification = summary.Verification
)

// GateOptions say what a gate writes. The zero GateOptions write no file.
type GateOptions struct {
	// Out is the file for the report, which [Verify] checks.
	Out string
	// Bundle adds the per-case rows to that file: digests and results, no text.
	Bundle bool
	// SigningKey is the file of a private key to sign it with.
	SigningKey string
}

// Gate applies a contract to a run, and calls nothing. The contract is a path, or a name
// in data/contracts. The run is named as in [Project.Report].
//
// A Reject is not an error. An error means that the evidence cannot decide, as when the
// run is incomplete or out of date.
func (p *Project) Gate(ctx context.Context, contract, run string, o GateOptions) (Decision, error) {
	d, err := p.app.Gate(ctx, app.GateRequest{Contract: contract, Arm: run, Out: o.Out, Bundle: o.Bundle, SigningKey: o.SigningKey})
	if err != nil {
		return Decision{}, explained(err)
	}
	view.SpellDecision(d, view.Commands{})
	return *d, nil
}

// VerifyOptions say what [Verify] should trust. Without either, it shows only that a
// file is consistent with itself.
type VerifyOptions struct {
	// Digest is the one that the report must have.
	Digest string
	// PublicKey is the file of the key that must have signed it.
	PublicKey string
}

// Verify recomputes a gate's report or bundle, and needs no project. A file that is not
// what it claims to be is not an error: the result is then not Verified, and says why.
func Verify(path string, o VerifyOptions) (Verification, error) {
	v, err := app.VerifyFile(app.VerifyRequest{Path: path, Digest: o.Digest, PublicKey: o.PublicKey})
	if err != nil {
		return Verification{}, explained(err)
	}
	if v.Details != nil {
		view.SpellDecision(v.Details, view.Commands{})
	}
	return *v, nil
}
