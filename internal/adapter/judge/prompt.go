package judge

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/text/tmpl"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// PromptOrder says what comes first in a built-in prompt, and so what a provider can cache.
type PromptOrder string

// The orders.
const (
	// MaterialFirst lets the criteria of one trace share a prefix.
	MaterialFirst PromptOrder = "material_first"
	// QuestionFirst lets the traces of one criterion share a prefix.
	QuestionFirst PromptOrder = "question_first"
)

// Validate accepts the empty order, which leaves the choice to assay.
func (o PromptOrder) Validate() error {
	if o != "" && o != MaterialFirst && o != QuestionFirst {
		return fmt.Errorf("%q is not an order: write %s or %s", o, MaterialFirst, QuestionFirst)
	}
	return nil
}

// PromptKeys apply to every model that a judge asks, however deeply it is nested.
type PromptKeys struct {
	Instructions string      `json:"instructions,omitempty" jsonschema:"Further rules for the judge's model. Unlike guidance, they leave the criterion and its labels as they are."`
	PromptOrder  PromptOrder `json:"prompt_order,omitempty" jsonschema:"material_first, which lets criteria share a cached prefix, or question_first, which is the default for a judge with examples."`
}

func (k PromptKeys) validate() error {
	return cmp.Or(yamlfile.At(k.PromptOrder.Validate(), "prompt_order"), yamlfile.At(tmpl.RefuseJinjaAboutCase(k.Instructions), "instructions"))
}

// within returns the keys that hold inside a judge which has the outer ones.
func (k PromptKeys) within(outer PromptKeys) PromptKeys {
	return PromptKeys{
		Instructions: strings.TrimSpace(strings.TrimSpace(k.Instructions) + "\n" + outer.Instructions),
		PromptOrder:  cmp.Or(outer.PromptOrder, k.PromptOrder),
	}
}

// briefing is what a built-in judge tells its model, whatever the question.
type briefing struct {
	// task ends with a line break.
	task string
	// form says how to reply.
	form string
}

// prompt is what a judge asks about one view. Its text is in sections, each of which
// may end a prefix that other prompts share.
type prompt struct {
	// beforeFiles and afterFiles are the sections on either side of the files that are not text.
	beforeFiles, afterFiles []string
	// fixedHead is true if the first section is the same for every trace.
	fixedHead bool
	// material is the judged text, in which a verdict may have been planted.
	material string
	// steps counts those that a reason may cite.
	steps int
	// citable are the steps themselves, where a citation is checked against them.
	citable []evidence.Step
}

const materialHeading = "The material to assess:\n"

// builtInPrompt asks one question, in the asker's order.
func (a asker) builtInPrompt(criterion evidence.Criterion, examples string, m material, view evidence.View) prompt {
	question := "Question: " + criterion.Question + "\n" + labelled("Guidance", criterion.Guidance)
	if a.order == QuestionFirst {
		// The question is repeated after material that may be long.
		head := question + labelled("Instructions", a.instructions) + "\n" + examples
		return prompt{
			beforeFiles: []string{head, materialHeading + m.String() + "\nQuestion: " + criterion.Question},
			fixedHead:   !a.questionVaries, material: m.String(), steps: len(view.Steps),
		}
	}
	if examples != "" {
		question = examples + "Now assess the material that comes before the examples.\n" + question
	}
	return a.materialFirst(m, question, view)
}

// materialFirst puts what the most judges read first, and the questions last.
func (a asker) materialFirst(m material, questions string, view evidence.View) prompt {
	briefing := "\n" + a.briefing.task + labelled("Instructions", a.instructions) + a.briefing.form + "\n\n"
	return prompt{
		beforeFiles: []string{materialHeading + m.given, m.conduct, m.readings + m.withheld},
		afterFiles:  []string{briefing, strings.TrimSuffix(questions, "\n")},
		material:    m.String(), steps: len(view.Steps),
	}
}

// labelled returns a line that starts with a label, or nothing if there is no text.
func labelled(label, text string) string {
	if text == "" {
		return ""
	}
	return label + ": " + text + "\n"
}

// parts returns the prompt and the view's files as the parts of a message.
func (p prompt) parts(view evidence.View) []evidence.Step {
	before := slices.Clone(p.beforeFiles)
	if hasUnwrittenFile(view) {
		before[len(before)-1] += "\n\n" + sentFilesRule
	}
	return slices.Concat(textParts(before), sentFiles(view), textParts(p.afterFiles))
}

func textParts(sections []string) (steps []evidence.Step) {
	for _, text := range sections {
		if text != "" {
			steps = append(steps, evidence.Step{Kind: evidence.StepUser, Text: text})
		}
	}
	return steps
}
