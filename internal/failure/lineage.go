package failure

import (
	"context"
	"slices"
	"strings"

	"github.com/assay-eval/assay/gate"
	"github.com/assay-eval/assay/internal/contract"
	"github.com/assay-eval/assay/internal/text/yamlfile"
	"github.com/assay-eval/assay/notice"
)

// Requirement is a contract's requirement on a criterion.
type Requirement struct {
	Contract  string `json:"contract"`
	ID        string `json:"id"`
	Statement string `json:"statement"`
	Metric    string `json:"metric"`
}

func (r Requirement) criterion() string {
	metric, _ := gate.ParseMetric(r.Metric) // a free-form name is of no criterion
	return metric.Column
}

// Lineage is the chain from a requirement back to the incident that began it.
type Lineage struct {
	Requirements []Requirement `json:"requirements"`
	Findings     []*Finding    `json:"findings"`
	Criterion    string        `json:"criterion"`
	Question     string        `json:"question"`
	Mode         *Mode         `json:"mode"`
	Codes        []string      `json:"codes"`
	// Incidents counts the mode's. First is nil if this store has none of them.
	Incidents int       `json:"incidents"`
	First     *Incident `json:"first_incident"`
}

// Requirements reads those of the contracts at some paths, and of the project's
// own. One of its own that cannot be read is for the gate to report.
func (a *Analysis) Requirements(paths ...string) (all []Requirement, err error) {
	own, err := contract.Paths(a.project)
	for i, path := range slices.Concat(paths, own) {
		f, fault := contract.Load(path, a.project)
		if fault != nil && i < len(paths) {
			return nil, fault
		} else if fault != nil {
			continue
		}
		for _, r := range f.Requirements() {
			if each := (Requirement{f.ID(), r.ID, r.Statement, r.Metric}); !slices.Contains(all, each) {
				all = append(all, each)
			}
		}
	}
	return all, err
}

// Lineage follows the links of a mode, both to requirements and to incidents.
func (a *Analysis) Lineage(ctx context.Context, m *Mode, requirements []Requirement) (l Lineage, err error) {
	list := a.IncidentsOf(m)
	l = Lineage{Mode: m, Codes: a.CodesOf(m), Incidents: len(list)}
	if m.Criterion != nil {
		criterion, _ := a.project.Criteria.Get(m.Criterion.Name)
		l.Criterion, l.Question = m.Criterion.Name, criterion.Question
		l.Requirements = slices.DeleteFunc(slices.Clone(requirements), func(r Requirement) bool { return r.criterion() != l.Criterion })
	}
	if l.Findings, err = a.Findings(); err != nil {
		return l, err
	}
	l.Findings = slices.DeleteFunc(l.Findings, func(f *Finding) bool { return slug(f.Mode) != slug(m.Name) })
	if len(list) == 0 {
		return l, nil
	}
	l.First = list[0]
	return l, a.Detail(ctx, list[:1])
}

// Why returns the lineage of a requirement, which may be written CONTRACT/ID, or
// of a criterion or a mode.
func (a *Analysis) Why(ctx context.Context, name string, requirements []Requirement) (Lineage, error) {
	var known, criteria []string
	var named []Requirement
	for _, r := range requirements {
		known = append(known, r.ID)
		if name == r.ID || name == r.Contract+"/"+r.ID {
			named, criteria = append(named, r), append(criteria, r.criterion())
		}
	}
	criterion := name
	criteria = slices.Compact(criteria)
	if len(criteria) > 1 {
		return Lineage{}, notice.Errorf(notice.Ambiguous, "several contracts have a requirement %s: write it as %s/%s", name, named[0].Contract, name)
	} else if len(criteria) == 1 {
		criterion, requirements = criteria[0], named
	}
	for _, m := range a.Modes {
		known = append(known, m.Name)
		if m.Criterion != nil && m.Criterion.Name == criterion || named == nil && slug(m.Name) == slug(name) {
			return a.Lineage(ctx, m, requirements)
		}
	}
	if _, declared := a.project.Criteria.Get(name); declared || named != nil {
		return Lineage{}, notice.Errorf(notice.Refused, "%s did not come from a failure mode, so no incident lies behind it: name a failure mode, or a criterion that was made from one", name)
	}
	return Lineage{}, notice.Errorf(notice.NotFound, "there is no requirement, criterion or failure mode %q%s", name, yamlfile.Nearest(strings.TrimSpace(name), known)).
		Advise("%s lists the failure modes", notice.Failures)
}

// ModesByMetric returns a function that names the failure mode behind a
// requirement's metric, or gives "" if there is none.
func ModesByMetric(projectDir string) func(metric string) string {
	modes, _ := loadModes(projectDir) // a broken file is only a missing link here
	return func(metric string) string {
		for _, m := range modes {
			if m.Criterion != nil && m.Criterion.Name == (Requirement{Metric: metric}).criterion() {
				return m.Name
			}
		}
		return ""
	}
}
