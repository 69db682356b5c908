package model

import (
	"errors"
	"fmt"
	"regexp"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// Rule is one line of a fake model's script. It applies when all its conditions
// hold, so a rule with none always applies.
type Rule struct {
	Contains string `json:"contains,omitempty" jsonschema:"Applies if any message holds this text"`
	Regex    string `json:"regex,omitempty" jsonschema:"Applies if the messages, joined by newlines, match this pattern"`
	Last     string `json:"last,omitempty" jsonschema:"Applies if the last message holds this text"`
	Times    int    `json:"times,omitzero" jsonschema:"Applies to this many calls, and then no more"`

	Reply    *string       `json:"reply,omitzero" jsonschema:"The answer"`
	Replies  []string      `json:"replies,omitempty" jsonschema:"Answers given in turn each time that one prompt comes again"`
	Verdict  string        `json:"verdict,omitempty" jsonschema:"Answers as a judge: PASS, FAIL or UNKNOWN"`
	Reason   string        `json:"reason,omitempty" jsonschema:"The reason given with the verdict"`
	ToolCall *ScriptedCall `json:"tool_call,omitzero" jsonschema:"Calls a tool, once for each message of the user"`
	Refusal  string        `json:"refusal,omitempty" jsonschema:"Declines with this text"`
	Status   int           `json:"status,omitzero" jsonschema:"Fails with this HTTP status, and with reply as the message"`

	Probability *float64          `json:"probability,omitzero" jsonschema:"The probability of PASS, given as logprobs at the verdict"`
	Delay       yamlfile.Duration `json:"delay,omitzero" jsonschema:"Waits this long first"`
}

// ScriptedCall is a tool call that a fake model makes.
type ScriptedCall struct {
	Name      string         `json:"name" jsonschema:"The tool to call"`
	Arguments evidence.Value `json:"arguments,omitzero" jsonschema:"Its arguments"`
}

func (r Rule) validate() error {
	var faults []error
	refuse := func(bad bool, key, message string) {
		if bad {
			faults = append(faults, yamlfile.At(errors.New(message), key))
		}
	}
	if _, err := regexp.Compile(r.Regex); err != nil {
		refuse(true, "regex", err.Error())
	}
	refuse(r.Times < 0, "times", "must not be negative")
	refuse(r.Delay < 0, "delay", "must not be negative")
	refuse(r.Status != 0 && (r.Status < 400 || r.Status > 599), "status", "write an HTTP status from 400 to 599")
	refuse(r.Probability != nil && !(*r.Probability >= 0 && *r.Probability <= 1), "probability", "write a number from 0 to 1")
	refuse(r.ToolCall != nil && r.ToolCall.Name == "", "tool_call", "give the tool's name")
	refuse(r.Verdict != "" && !r.outcome().Decided() && r.outcome() != evidence.Unknown, "verdict", fmt.Sprintf("%q is not PASS, FAIL or UNKNOWN", r.Verdict))
	refuse(r.Reason != "" && r.Verdict == "", "reason", "a reason needs a verdict")
	answers := 0
	for _, given := range []bool{r.Reply != nil, len(r.Replies) > 0, r.Verdict != "", r.Refusal != ""} {
		if given {
			answers++
		}
	}
	if answers > 1 {
		faults = append(faults, errors.New("give only one of reply, replies, verdict and refusal"))
	}
	return errors.Join(faults...)
}

func (r Rule) outcome() evidence.Outcome {
	outcome, _ := evidence.ParseOutcome(r.Verdict) // the zero Outcome is invalid
	return outcome
}
