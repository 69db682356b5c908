package runner

import (
	"errors"
	"fmt"

	"github.com/assay-eval/assay/internal/project"
)

// checkValues refuses what the project's keys would, and puts the split in its
// usual spelling. A zero leaves the project's setting.
func (o *Options) checkValues() error {
	var faults []error
	refuse := func(option string, given bool, fault error) {
		if given && fault != nil {
			faults = append(faults, fmt.Errorf("%s %w", option, fault))
		}
	}
	refuse("the sample", o.Sample < 0, errors.New("cannot be negative"))
	refuse("repeats", o.Repeats != 0, project.CheckRepeats(o.Repeats))
	refuse("concurrency", o.Concurrency != 0, project.CheckConcurrency(o.Concurrency))
	refuse("the spending cap", o.MaxCostUSD != 0, project.CheckCap(o.MaxCostUSD))
	if o.Split != "" {
		faults = append(faults, o.Split.UnmarshalText([]byte(o.Split)))
	}
	return errors.Join(faults...)
}
