package target

import (
	"fmt"
	"slices"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model"
	"github.com/assay-eval/assay/internal/text/tmpl"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// variableNames is all that a target's templates can name. The reference and
// the other columns of an item are left out on purpose.
var variableNames = []string{
	"input", "messages", "history", "contexts", "fixtures", "attachments", "turn", "namespace", "workspace", "seed", "clock",
}

// uses is the set of variables that some templates name.
type uses map[string]bool

// add notes dotted variable names, and reports one that no target has.
func (u uses) add(variables []string, also ...string) error {
	for _, variable := range variables {
		root, _, _ := strings.Cut(variable, ".")
		if !slices.Contains(variableNames, root) && !slices.Contains(also, root) {
			hint := yamlfile.Nearest(root, slices.Concat(variableNames, also))
			switch {
			case root == "env":
				hint = fmt.Sprintf(": write ${%s}, in a header or the url", strings.TrimPrefix(variable, "env."))
			case hint == "" && root == "prompt":
				hint = ": write {{input}} for the user's message"
			case hint == "":
				hint = fmt.Sprintf(": a target sees only the case, so put it in the input and write {{input.%s}}", root)
			}
			return fmt.Errorf("unknown variable %q%s", root, hint)
		}
		u[root] = true
	}
	return nil
}

// parse reads a template and notes its variables.
func (u uses) parse(source string) (*tmpl.Template, error) {
	template, err := tmpl.Parse(source)
	if err != nil {
		return nil, err
	}
	return template, u.add(template.Variables())
}

// vars returns the values for the templates. The messages, which are costly to
// convert, are there only if they are used.
func (c *conversation) vars(used uses) tmpl.Vars {
	view := evidence.View{Input: c.latest.Content, Contexts: c.setup.Contexts, Fixtures: c.setup.Fixtures, History: c.history()}
	parts := evidence.FieldInput
	for name := range used {
		parts |= evidence.FieldNamed(name)
	}
	vars := tmpl.ViewVars(view, parts)
	vars["turn"], vars["seed"], vars["clock"] = int64(c.turn), c.setup.Seed, c.clock()
	vars["namespace"], vars["workspace"] = c.setup.Namespace, c.setup.Workspace
	if used["messages"] {
		vars["messages"] = asVariable(model.Messages(c.steps))
	}
	if used["attachments"] {
		vars["attachments"] = asVariable(files(c.latest.Attachments))
	}
	return vars
}

func asVariable[T model.Message | file](list []T) any {
	value, _ := evidence.ValueOf(list) // these types always have a JSON form
	return value.Any()
}
