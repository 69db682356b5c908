package project

import (
	"errors"

	"github.com/assay-eval/assay/internal/runner/session"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

func (p *Project) checkEnvironment(spec session.Spec) error {
	return errors.Join(spec.Validate(), yamlfile.At(p.checkModelName(spec.Participant.Model), "participant", "model"))
}

func (p *Project) checkEnvironmentOf(arm Arm) error {
	switch {
	case arm.Environment == "":
		return nil
	case arm.Recorded != nil:
		return errors.New("a recorded arm is not run, so it has no environment")
	}
	return checkReference("environment", "environments", arm.Environment, p.Environments.Names())
}

// EnvironmentOf returns the environment that an arm names, or nil.
func (p *Project) EnvironmentOf(arm string) *session.Spec {
	spec, _ := p.Arms.Get(arm)
	if environment, ok := p.Environments.Get(spec.Environment); ok {
		return &environment
	}
	return nil
}
