package cli

import (
	"context"
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/contract"
	"github.com/assay-eval/assay/internal/failure"
	"github.com/assay-eval/assay/internal/goal"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/runner"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/text/secret"
	"github.com/assay-eval/assay/internal/text/yamlfile"
	"github.com/assay-eval/assay/internal/view"
)

// projectChecks run, all of them, on a project that loads. Each joins an error
// for every finding, and makes no call.
var projectChecks = []func(context.Context, *project.Project) error{
	runner.Check,
	contract.Validate,
	failure.Check,
}

type validation struct {
	Valid    bool      `json:"valid"`
	Findings []finding `json:"findings"`
	// Notes are worth knowing, and are no faults.
	Notes []string `json:"notes"`
	// Arms and Evaluations say what the project expands to.
	Arms        []string `json:"arms"`
	Evaluations []string `json:"evaluations"`
}

type finding struct {
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitzero"`
	Key     string `json:"key,omitempty"`
	Message string `json:"message"`
	text    string
}

func (a *program) validateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "validate",
		Short: "Check the project and its data, without calling anything",
		Long: `validate reads the project, builds every arm, judge and metric, reads every data file
and checks the templates against each case. It needs no key and calls nothing.

It exits with 1 if it finds a fault, and with 2 if there is no project.`,
		Example: `  assay validate
  assay validate --json`,
		Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			result, err := a.validate(cmd.Context())
			if err == nil {
				err = a.printPage(result, result.draw)
			}
			if err == nil && !result.Valid {
				return errNegative
			}
			return err
		},
	}
	a.addJSONFlag(cmd)
	return cmd
}

func (a *program) validate(ctx context.Context) (result validation, err error) {
	p, faults := a.project()
	if errors.Is(faults, project.ErrNotFound) {
		return result, faults
	}
	if faults == nil {
		for _, check := range projectChecks {
			faults = errors.Join(faults, check(ctx, p))
		}
		runs, err := a.runsToValidate(ctx, p)
		if err != nil {
			return result, err
		}
		result.Notes, err = goal.Validate(p, runs)
		faults = p.Locate(errors.Join(faults, err))
		result.Arms, result.Evaluations = p.Arms.Names(), p.Evaluations.Names()
	}
	for _, fault := range yamlfile.Faults(faults) {
		result.Findings = append(result.Findings, finding{
			File: fault.File, Line: fault.Line, Key: fault.Key(),
			Message: secret.Scrub(fault.Err.Error()), text: secret.Scrub(fault.Error()),
		})
	}
	result.Valid = faults == nil
	return result, ctx.Err()
}

// runsToValidate makes no store, and reaches a server only for a project with goals.
func (a *program) runsToValidate(ctx context.Context, p *project.Project) ([]store.Run, error) {
	_, missing := os.Stat(p.Path(store.Folder))
	if p.Database == "" && missing != nil || p.Database != "" && len(p.Goals) == 0 {
		return nil, nil //nolint:nilerr // with no store there are no runs
	}
	st, err := app.OpenStore(ctx, p.Location())
	if err != nil {
		return nil, err
	}
	runs, err := st.Runs(ctx)
	return runs, errors.Join(err, st.Close())
}

func (v validation) draw(p *view.Page) {
	switch {
	case !v.Valid:
		p.Lead("The project is not valid. Faults found: %d", len(v.Findings))
		p.Gap()
		for _, each := range v.Findings {
			p.Diagnostic(each.text)
		}
	case len(v.Arms) == 0:
		p.Lead("The project is valid, but has nothing to evaluate: add an arm to %s.", project.FileName)
		return
	default:
		p.Lead("The project is valid.")
		p.Facts([]view.Fact{{Name: "arms", Text: strings.Join(v.Arms, ", ")}, {Name: "evaluations", Text: strings.Join(v.Evaluations, ", ")}})
	}
	for _, note := range v.Notes {
		p.Text(view.Plain, "Note: %s", note)
	}
	if v.Valid {
		p.Next(view.Step{Command: view.Command("eval")})
	}
}
