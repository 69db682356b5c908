package view

import "github.com/assay-eval/assay/summary"

// Verification says whether a report is what it claims to be, and how far that was checked.
func Verification(p *Page, v *summary.Verification) {
	if !v.Verified {
		p.Lead("NOT VERIFIED: %s.", v.Problem)
		return
	}
	p.Lead("Verified. The report's decision is %s", GateAnswer(v.Details))
	p.Table(requirementTable(p, WorstFirst(v.Details.Results)))
	p.Gap()
	for _, note := range v.Details.Notes {
		p.Note(Caution, "%s", note)
	}
	if v.Rows > 0 {
		p.Note(Plain, "Every observation was recomputed from %s.", Plural(v.Rows, "row"))
	} else {
		p.Note(Plain, "The decision was recomputed from the observations, which are taken as claimed. A bundle has the rows behind them.")
	}
	if v.DigestChecked {
		p.Note(Plain, "Its digest is the one expected.")
	}
	switch {
	case v.KeyID != "":
		p.Note(Plain, "It was signed with the key %s.", v.KeyID)
	case v.Signed:
		p.Note(Caution, "The signature was NOT checked: give the signer's public key with --key.")
	case !v.DigestChecked:
		p.Note(Caution, "This shows that it is consistent, not who made it: compare its digest with one that you trust, using --digest.")
	}
	if v.Deleted > 0 {
		p.Note(Caution, "This project's store has had evidence deleted for %s behind it, whose traces can no longer be read.", Plural(v.Deleted, "case"))
	}
	p.Gap()
	p.Text(Faint, "Report %s", v.ReportDigest)
}
