package project

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-eval/assay/internal/dataset/ingest"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// CheckScope refuses an arm that the terms of the evaluation's dataset keep out.
func (e Evaluation) CheckScope(arm Arm) error {
	switch {
	case e.scope.Tenant != "" && arm.Tenant != e.scope.Tenant:
		return fmt.Errorf("the dataset %s is only for arms with tenant: %s", e.Dataset, e.scope.Tenant)
	case len(e.scope.Goals) > 0 && !slices.Contains(e.scope.Goals, arm.Goal):
		return fmt.Errorf("the dataset %s is only for arms with goal: %s", e.Dataset, strings.Join(e.scope.Goals, " or "))
	}
	return nil
}

func (p *Project) checkScope(scope ingest.Scope) (faults error) {
	for i, name := range scope.Goals {
		_, err := p.Goal(name)
		faults = errors.Join(faults, yamlfile.At(err, "goals", strconv.Itoa(i)))
	}
	return faults
}

// checkAdmitted refuses an arm that every dataset it could run on keeps out.
func (p *Project) checkAdmitted(arm Arm) (refusal error) {
	for _, e := range p.Evaluations {
		if e.Spec.Takes(arm) {
			return nil
		}
		if e.Spec.fits(arm) {
			refusal = e.Spec.CheckScope(arm)
		}
	}
	return refusal
}
