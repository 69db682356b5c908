package cli

import (
	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/text/secret"
	"github.com/assay-eval/assay/internal/view"
	"github.com/assay-eval/assay/notice"
)

// validationJSON is what validate prints as JSON.
type validationJSON struct {
	Valid       bool        `json:"valid"`
	Findings    []faultJSON `json:"findings"`
	Notes       []string    `json:"notes"`
	Arms        []string    `json:"arms"`
	Evaluations []string    `json:"evaluations"`
}

type faultJSON struct {
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitzero"`
	Key     string `json:"key,omitempty"`
	Message string `json:"message"`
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
			result, err := a.app().Validate(cmd.Context())
			if err != nil {
				return err
			}
			err = a.printPage(a.validationJSON(result), func(p *view.Page) { view.Validation(p, result) })
			if err == nil && !result.Valid() {
				return errNegative
			}
			return err
		},
	}
	a.addJSONFlag(cmd)
	return cmd
}

func (a *program) validationJSON(v app.Validation) validationJSON {
	printed := validationJSON{Valid: v.Valid(), Notes: v.Notes, Arms: v.Arms, Evaluations: v.Evaluations}
	for _, fault := range v.Faults {
		message := secret.Scrub(notice.Explain(fault.Err, a.commands()))
		printed.Findings = append(printed.Findings, faultJSON{fault.File, fault.Line, fault.Key(), message})
	}
	return printed
}
