package view

import (
	"github.com/assay-eval/assay/internal/baseline"
	"github.com/assay-eval/assay/internal/report"
	"github.com/assay-eval/assay/notice"
)

// Promoted announces a new baseline.
func Promoted(p *Page, b *baseline.Baseline) {
	of := b.Manifest.Evaluation
	if b.Goal != "" {
		of = b.Goal + " on " + of
	}
	p.Lead("%s is now the baseline of %s (run %s, %s).", b.Manifest.Arm, of, b.Run, Plural(b.Cases, "case"))
	p.Text(Plain, "Commit %s/%s.yaml. It holds the results and none of the cases' text.", baseline.Folder, b.Name)
	p.Remarks(Remarks(Caution, report.RedoneNotices("It", b.Manifest.Redone)...)...)
	if b.Supersedes != "" {
		p.Text(Faint, "The one before is kept as %s:%s.", baseline.Word, b.Supersedes)
	}
	p.Next(Suggest(notice.Compare.On(baseline.Word, "ARM"), "test another arm against it"))
}
