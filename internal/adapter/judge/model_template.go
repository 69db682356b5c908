package judge

import (
	"errors"
	"slices"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/text/tmpl"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// ownPrompt is a user's template for a model judge. Beside the parts of a view,
// it may name question, guidance, examples, and material, which is the fenced
// evidence of the default prompt.
type ownPrompt struct {
	template *tmpl.Template
	needs    evidence.Fields
	// names is the activity that the template asks for by name.
	names evidence.Activity
	// instructions supply what the template leaves unsaid.
	instructions string
	asksQuestion bool
	hasMaterial  bool
}

// ownPrompt returns nil for the default prompt.
func (m ModelSpec) ownPrompt(b *builder) (own *ownPrompt, err error) {
	switch {
	case m.Template != "":
		return parseOwnPrompt(m.Template, m.Examples > 0)
	case m.TemplateFile != "":
		var source string
		if source, err = b.readFile(m.TemplateFile); err == nil {
			own, err = parseOwnPrompt(source, m.Examples > 0)
		}
	}
	return own, yamlfile.At(err, "template_file")
}

func parseOwnPrompt(source string, withExamples bool) (*ownPrompt, error) {
	template, err := tmpl.Parse(source)
	if err != nil {
		return nil, err
	}
	names := template.Variables()
	own := &ownPrompt{template: template, asksQuestion: slices.Contains(template.Required(), "question")}
	own.hasMaterial = slices.Contains(names, "material")
	if withExamples && !slices.Contains(names, "examples") {
		return nil, errors.New("the judge has examples, so say where they go with {{examples}}")
	}
	own.needs, err = tmpl.Needs(slices.DeleteFunc(names, func(name string) bool {
		return slices.Contains([]string{"question", "guidance", "examples", "material"}, name)
	}))
	if err != nil {
		return nil, err
	}
	if slices.Contains(template.Required(), "reference") {
		own.needs.Requires |= evidence.FieldReference
	}
	own.names = own.needs.Activity()
	if own.hasMaterial {
		own.needs.Reads |= materialParts
		own.instructions = FenceRule + "\n"
	}
	if tmpl.Parts(own.needs) == 0 {
		return nil, errors.New("the template shows nothing to judge: add {{output}}, {{steps}} or {{material}}")
	}
	if !strings.Contains(strings.ToLower(source), "verdict") {
		own.instructions += replyFormat
	}
	return own, nil
}

func (o *ownPrompt) writer(examples string) func(evidence.Criterion, evidence.View) (prompt, error) {
	return func(criterion evidence.Criterion, view evidence.View) (prompt, error) {
		vars, material := viewVars(view, o.needs), Material(view)
		vars["question"], vars["guidance"], vars["examples"], vars["material"] = criterion.Question, criterion.Guidance, examples, material
		text, err := o.template.Render(vars)
		if len(view.Attachments) > 0 && !o.hasMaterial {
			text += "\n\n" + FenceRule + "\nThese files were in the conversation:\n" + fencedFiles(view)
		}
		return prompt{beforeFiles: []string{text}, material: material + Transcript(view.Steps) + view.Output, steps: len(view.Steps)}, err
	}
}
