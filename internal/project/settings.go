package project

import (
	"errors"
	"fmt"

	"github.com/assay-eval/assay/internal/adapter/judge"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// Settings say how to run and judge.
type Settings struct {
	Concurrency, Repeats int
	// Retries is 0 for none.
	Retries int
	// MaxCostUSD is 0 for no cap.
	MaxCostUSD float64
	Seed       int64
	// PromptOrder is empty unless the project chooses one.
	PromptOrder judge.PromptOrder
}

const (
	defaultConcurrency = 16
	defaultRetries     = 4

	maxConcurrency = 4096
	maxRepeats     = 10_000
	maxRetries     = 100
	// A cap is counted in millionths of a dollar, in 64 bits.
	leastCapUSD, mostCapUSD = 1e-6, 1e9
)

// runKeys has pointers, to tell a written 0 from a key that was left out.
type runKeys struct {
	Concurrency *int     `json:"concurrency,omitzero" jsonschema:"How many cases are in progress at once. The default is 16."`
	Repeats     *int     `json:"repeats,omitzero" jsonschema:"How many times each case is run. The default is 1."`
	Retries     *int     `json:"retries,omitzero" jsonschema:"How often a call that did not get through is tried again. The default is 4."`
	MaxCostUSD  *float64 `json:"max_cost_usd,omitzero" typed:"dollars" jsonschema:"The most that one command may spend, in US dollars, on all its arms and judges. The default is no cap."`
	Seed        int64    `json:"seed,omitzero" jsonschema:"The seed for drawing samples."`
	RubricModel string   `json:"rubric_model,omitempty" jsonschema:"The model that judges rubrics. The default is that of the first model judge."`

	PromptOrder judge.PromptOrder `json:"prompt_order,omitempty" jsonschema:"The order of built-in judges' prompts: material_first, the default, or question_first. A judge may choose its own."`
}

func (k runKeys) settings() Settings {
	return Settings{
		Concurrency: valueOr(k.Concurrency, defaultConcurrency),
		Repeats:     valueOr(k.Repeats, 1),
		Retries:     valueOr(k.Retries, defaultRetries),
		MaxCostUSD:  valueOr(k.MaxCostUSD, 0),
		Seed:        k.Seed,
		PromptOrder: k.PromptOrder,
	}
}

func valueOr[T any](written *T, otherwise T) T {
	if written == nil {
		return otherwise
	}
	return *written
}

func (p *Project) checkRun(keys runKeys) error {
	var capFault error
	if keys.MaxCostUSD != nil {
		capFault = CheckCap(*keys.MaxCostUSD)
	}
	return errors.Join(
		yamlfile.At(CheckConcurrency(p.Run.Concurrency), "concurrency"),
		yamlfile.At(CheckRepeats(p.Run.Repeats), "repeats"),
		yamlfile.At(checkRange(p.Run.Retries, 0, maxRetries), "retries"),
		yamlfile.At(capFault, "max_cost_usd"),
		yamlfile.At(p.checkModelName(keys.RubricModel), "rubric_model"),
		yamlfile.At(keys.PromptOrder.Validate(), "prompt_order"),
	)
}

// CheckConcurrency refuses a value that run.concurrency does not take.
func CheckConcurrency(n int) error { return checkRange(n, 1, maxConcurrency) }

// CheckRepeats refuses a value that run.repeats does not take.
func CheckRepeats(n int) error { return checkRange(n, 1, maxRepeats) }

// CheckCap refuses a value that run.max_cost_usd does not take.
func CheckCap(usd float64) error {
	if usd >= leastCapUSD && usd <= mostCapUSD {
		return nil
	}
	return errors.New("must be from 0.000001 to a billion dollars: leave it out for no cap, or ask for a dry run to spend nothing")
}

func checkRange(n, least, most int) error {
	if n < least || n > most {
		return fmt.Errorf("must be from %d to %d, not %d", least, most, n)
	}
	return nil
}
