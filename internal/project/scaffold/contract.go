package scaffold

import (
	_ "embed"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/gate"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/text/prose"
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
	// Asked counts the cases that a criterion's when holds for, if that is known before a run.
	Asked map[string]int
	// Evidence has what there is to go by for each criterion.
	Evidence map[string]Evidence
}

// Evidence is what a gate has to go by for a criterion.
type Evidence int

// The kinds of evidence.
const (
	Check Evidence = iota
	JudgeAlone
	LabelledJudge
	LabelsAlone
	NoEvidence
)

type requirement struct {
	ID, Statement, Metric string
	MinCases              int
	// Partial is true for a criterion that an unknown number of cases are asked.
	Partial bool
	// Correction is empty where there is no judge to correct.
	Correction gate.Correction
	// AwaitsLabels is true if labels could correct its judge, and there are none yet.
	AwaitsLabels bool
}

var notInID = regexp.MustCompile(`[^\pL\pN]+`)

// Contract writes a contract with a requirement for each criterion of an
// evaluation, and the document that it refers to if there is none. Each asks for
// the best evidence that there is yet, so that a gate can decide it.
func Contract(p *project.Project, d Draft) (Result, error) {
	list := requirementList{draft: d}
	evaluation, _ := p.Evaluations.Get(d.Evaluation)
	for _, criterion := range evaluation.Criteria {
		list.add(criterion.Name, "Enough cases pass "+criterion.Name+".", criterion.Spec.When != "")
	}
	if d.Expects {
		list.add(evidence.Expectations, "Enough cases meet their own expectations.", true)
	}
	if len(list.requirements) == 0 {
		list.add("completed", "Enough cases end without a crash, a timeout or a refusal.", false)
	}

	text, err := fill(contractTemplate, struct {
		Draft
		Product      string
		MinCases     int
		Requirements []requirement
	}{d, productFile, floorFor(d.Cases), list.requirements})
	if err != nil {
		return Result{}, err
	}
	files := []newFile{{d.Path, text}}
	if _, err := os.Stat(p.Path(productFile)); err != nil {
		files = append(files, newFile{productFile, productStub})
	}
	written, err := writeNew(p.Dir, files)
	return Result{Files: written, Notes: contractNotes(list.uncorrected, list.leftOut, list.neverAsked)}, err
}

// requirementList gathers a draft's requirements, and the criteria that its notes must name.
type requirementList struct {
	draft                            Draft
	requirements                     []requirement
	uncorrected, leftOut, neverAsked []string
}

// add requires a criterion's pass rate, unless no gate could decide it.
func (l *requirementList) add(name, statement string, partial bool) {
	r := requirement{Statement: statement, Metric: name + ".pass_rate", MinCases: floorFor(l.draft.Cases), Partial: partial}
	if asked, known := l.draft.Asked[name]; known {
		if asked == 0 {
			l.neverAsked = append(l.neverAsked, name)
			return
		}
		r.MinCases, r.Partial = floorFor(asked), false
	}
	switch l.draft.Evidence[name] {
	case NoEvidence:
		l.leftOut = append(l.leftOut, name)
		return
	case JudgeAlone:
		r.Correction, r.AwaitsLabels = gate.AsJudged, name != evidence.Expectations // which take no labels
	case LabelledJudge:
		r.Correction = gate.Borrowed
	case Check, LabelsAlone:
	}
	if r.AwaitsLabels {
		l.uncorrected = append(l.uncorrected, name)
	}
	if r.Partial {
		r.MinCases = 1
	}
	r.ID = l.unusedID(name)
	l.requirements = append(l.requirements, r)
}

func (l *requirementList) unusedID(name string) string {
	id := strings.Trim(notInID.ReplaceAllString(name, "-"), "-")
	for id == "" || slices.ContainsFunc(l.requirements, func(r requirement) bool { return r.ID == id }) {
		id += strconv.Itoa(len(l.requirements) + 1)
	}
	return id
}

// floorFor leaves room for a fifth of some cases to go or to be UNKNOWN.
func floorFor(cases int) int { return max(cases*4/5, 1) }

func contractNotes(uncorrected, leftOut, neverAsked []string) (notes []string) {
	if len(uncorrected) > 0 {
		notes = append(notes, "There are no labels yet for "+prose.List(uncorrected)+", so the contract takes the judge's word (correction: none). "+
			"Once you have labelled a run, change that to borrowed.")
	}
	if len(leftOut) > 0 {
		notes = append(notes, "There is neither a judge nor labels for "+prose.List(leftOut)+", so the contract has no requirement for that. Add one when there is.")
	}
	if len(neverAsked) > 0 {
		notes = append(notes, "No case meets the when of "+prose.List(neverAsked)+", so the contract has no requirement for that. Correct it or add such cases, and then add one.")
	}
	return notes
}
