package view

import (
	"cmp"
	"strings"

	"github.com/assay-eval/assay/internal/contract"
	"github.com/assay-eval/assay/internal/project/scaffold"
	"github.com/assay-eval/assay/notice"
)

// ContractStarted says what was written for a new contract.
func ContractStarted(p *Page, result scaffold.Result, id string) {
	p.Lead("Wrote %s.", strings.Join(result.Files, ", "))
	p.Text(Plain, "Every threshold is a placeholder: set each to what your users need.")
	for _, note := range result.Notes {
		p.Note(Caution, "%s", note)
	}
	p.Next(Suggest(notice.ContractFreeze.On(id), "once it says what you mean"), Suggest(notice.Gate.On(id).With(notice.Arm, "ARM"), "apply it to a run"))
}

// Frozen reports the freezing of a contract, whose file is at path.
func Frozen(p *Page, f *contract.Frozen, path string) {
	if f.Unchanged {
		p.Lead("Contract %s is already frozen as version %d, and has not changed.", f.ContractID, f.Version)
	} else {
		p.Lead("Contract %s is frozen as version %d. Commit %s.", f.ContractID, f.Version, f.Lock)
	}
	contractChanges(p, f.Comparison)
	for _, warning := range f.Warnings {
		p.Note(Caution, "%s", warning)
	}
	drawOutlook(p, f.Outlook)
	p.Gap()
	p.Text(Faint, "Contract %s", f.Digest)
	p.Next(Suggest(notice.Gate.On(path).With(notice.Arm, "ARM"), "apply it to a run"))
}

// ContractDiff lists the changes between two contracts.
func ContractDiff(p *Page, c contract.Comparison) {
	switch {
	case len(c.Changes) == 0:
		p.Lead("The contracts are the same.")
	case c.Loosened == 0:
		p.Lead("%s, and nothing is loosened.", Plural(len(c.Changes), "change"))
	default:
		p.Lead("%s, of which %d LOOSENED the contract. Freezing it needs a reason.", Plural(len(c.Changes), "change"), c.Loosened)
	}
	contractChanges(p, c)
}

func contractChanges(p *Page, c contract.Comparison) {
	for _, change := range c.Changes {
		tone, mark := Plain, ""
		if change.Loosens {
			tone, mark = Bad, "loosened: "
		}
		p.Note(tone, "%s%s, %s: %s → %s", mark, cmp.Or(change.Requirement, "contract"), change.Field, cmp.Or(change.Old, "none"), cmp.Or(change.New, "none"))
	}
}
