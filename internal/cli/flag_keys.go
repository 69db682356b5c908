package cli

import (
	"errors"
	"math"
	"strconv"

	"github.com/spf13/pflag"

	"github.com/assay-eval/assay/internal/project"
)

// numberRules are the values that a numeric flag of each name takes, on whichever
// command. A flag that stands for a key has the key's own rule.
var numberRules = map[string]func(float64) error{
	"concurrency":  func(n float64) error { return project.CheckConcurrency(int(n)) },
	"repeats":      func(n float64) error { return project.CheckRepeats(int(n)) },
	"max-cost-usd": project.CheckCap,
	"budget-usd":   notNegative,
	"proposals":    atLeastOne,
	"sample":       notNegative,
	"limit":        notNegative,
	"offset":       notNegative,
	"skip":         notNegative,
}

// atLeastOne is for a number whose 0 the operation would take for its default.
func atLeastOne(n float64) error {
	if n < 1 {
		return errors.New("must be at least 1")
	}
	return nil
}

func notNegative(n float64) error {
	if n < 0 || math.IsNaN(n) || math.IsInf(n, 0) {
		return errors.New("must be a number, and cannot be negative")
	}
	return nil
}

// ruled is a numeric flag that keeps to a rule.
type ruled struct {
	pflag.Value
	rule func(float64) error
}

// applyRule holds a flag to the rule for its name, if there is one.
func applyRule(flag *pflag.Flag) {
	if kind, rule := flag.Value.Type(), numberRules[flag.Name]; rule != nil && (kind == "int" || kind == "float64") {
		flag.Value = ruled{flag.Value, rule}
	}
}

// Set reads the flag's text.
func (r ruled) Set(text string) error {
	if err := r.Value.Set(text); err != nil {
		return err
	}
	n, err := strconv.ParseFloat(r.String(), 64)
	if err != nil {
		return err
	}
	return r.rule(n)
}
