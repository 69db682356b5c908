package scaffold

import (
	_ "embed"
	"os"
	"regexp"
	"strconv"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/project"
)

//go:embed example/contract.yaml.tmpl
var contractTemplate string

const (
	productFile = "product.md"
	productStub = "Say here what the application promises its users. A frozen contract pins this text.\n"
)

// Draft says what a first contract is for.
type Draft struct {
	// ID names the contract, and Path is its file within the project.
	ID, Path   string
	Evaluation string
	// Cases counts the evaluation's cases, and Expects is true if some have checks of their own.
	Cases   int
	Expects bool
}

type requirement struct {
	ID, Statement, Metric string
	MinCases              int
	// Partial is true for a criterion that some cases are not asked.
	Partial bool
}

var notInID = regexp.MustCompile(`[^\pL\pN]+`)

// Contract writes a contract with a requirement for each criterion of an
// evaluation, and the document that it refers to if there is none.
func Contract(p *project.Project, d Draft) (Result, error) {
	// The floor leaves room for a fifth of the cases to go or to be UNKNOWN.
	floor := max(d.Cases*4/5, 1)
	var requirements []requirement
	taken := map[string]bool{}
	require := func(name, statement string, partial bool) {
		r := requirement{strings.Trim(notInID.ReplaceAllString(name, "-"), "-"), statement, name + ".pass_rate", floor, partial}
		for r.ID == "" || taken[r.ID] {
			r.ID += strconv.Itoa(len(requirements) + 1)
		}
		if partial {
			r.MinCases = 1
		}
		taken[r.ID], requirements = true, append(requirements, r)
	}
	evaluation, _ := p.Evaluations.Get(d.Evaluation)
	for _, criterion := range evaluation.Criteria {
		require(criterion.Name, "Enough cases pass "+criterion.Name+".", criterion.Spec.When != "")
	}
	if d.Expects {
		require(evidence.Expectations, "Enough cases meet their own expectations.", true)
	}
	if len(requirements) == 0 {
		require("completed", "Enough cases end without a crash, a timeout or a refusal.", false)
	}

	text, err := fill(contractTemplate, struct {
		Draft
		Product      string
		MinCases     int
		Requirements []requirement
	}{d, productFile, floor, requirements})
	if err != nil {
		return Result{}, err
	}
	files := []newFile{{d.Path, text}}
	if _, err := os.Stat(p.Path(productFile)); err != nil {
		files = append(files, newFile{productFile, productStub})
	}
	written, err := writeNew(p.Dir, files)
	return Result{Files: written}, err
}
