package contract

import (
	"context"
	"errors"
	"io"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/gate"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/summary"
)

// Verify recomputes a report or a bundle. An error means that it could not be
// checked at all; a file that fails gives a Verification that says why.
func Verify(file io.Reader, digest evidence.ID, publicKey []byte) (*summary.Verification, error) {
	checked, err := gate.Verify(file, gate.VerifyOptions{Digest: digest, PublicKey: publicKey})
	if failure, ok := errors.AsType[*gate.VerificationError](err); ok {
		v := &summary.Verification{Problem: failure.Err.Error()}
		if deleted, ok := errors.AsType[*gate.DeletedError](err); ok {
			v.Deleted = len(deleted.Cases)
		}
		return v, nil
	}
	if err != nil {
		return nil, err
	}
	d := newDecision(checked.Report, &Bound{Contract: checked.Report.Contract})
	v := &summary.Verification{
		Verified: true, Decision: d.Decision, SevereFailures: d.SevereFailures, Details: d,
		ContractID: d.ContractID, ContractDigest: d.ContractDigest, ReportDigest: d.ReportDigest,
		DigestChecked: !digest.IsZero(), Signed: checked.Signed, KeyID: checked.KeyID,
	}
	d.Bundle = checked.Bundle
	if d.Bundle != nil {
		v.Rows = d.Bundle.Table.Len()
	}
	return v, nil
}

// FindDeleted counts the cases behind a verified report that a store has since
// forgotten. The report stays true of what was measured.
func FindDeleted(ctx context.Context, st *store.Store, v *summary.Verification) error {
	if bundle := v.Details.Bundle; bundle != nil {
		forgotten, err := st.Forgotten(ctx)
		for id := range forgotten {
			if bundle.Table.Has(id) {
				v.Deleted++
			}
		}
		return err
	}
	var err error
	v.Deleted, err = st.CountForgottenInReport(ctx, v.ReportDigest)
	return err
}
