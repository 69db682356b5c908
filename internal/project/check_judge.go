package project

import "github.com/assay-eval/assay/internal/adapter/judge"

// CheckJudge finds the faults that a judge would have in the project's file.
func (p *Project) CheckJudge(spec judge.Spec) error { return p.checkJudge(spec) }
