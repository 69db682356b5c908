package review

import (
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/judge"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/text/disk"
	"github.com/assay-eval/assay/internal/text/yamlfile"
	"github.com/assay-eval/assay/notice"
)

// Basis is the present version of what a project reviews traces against.
type Basis struct {
	evidence.Basis
	// Needs is the evidence without which a trace is not judgeable.
	Needs evidence.Fields `json:"-"`
}

// Expertise is the basis of a project that declares none. Only people can apply it.
var Expertise = Basis{Basis: evidence.Basis{
	Name: "expertise",
	Text: "The reviewer's own knowledge of what the product should do, with the case's reference and expectations.",
}}

// FindBasis returns the project's basis of that name. Without a name it returns
// the first one declared, or else [Expertise].
func FindBasis(p *project.Project, name string) (Basis, error) {
	if name == "" && len(p.Bases) > 0 {
		name = p.Bases[0].Name
	}
	spec, declared := p.Bases.Get(name)
	switch {
	case !declared && (name == "" || name == Expertise.Name):
		return Expertise, nil
	case !declared:
		return Basis{}, notice.Errorf(notice.InvalidRequest, "there is no basis named %q%s: declare it under bases in %s", name, yamlfile.Nearest(name, p.Bases.Names()), project.FileName)
	}
	text := strings.ReplaceAll(spec.Text, "\r\n", "\n")
	if spec.File != "" {
		content, err := disk.ReadText(p.Path(spec.File))
		if err != nil {
			return Basis{}, notice.Errorf(notice.InvalidFile, "basis %s: %w", name, err)
		}
		text = content
	}
	text = strings.TrimSpace(text)
	if text == "" {
		return Basis{}, notice.Errorf(notice.InvalidFile, "basis %s: %s is empty: write in it what the product should do", name, spec.File)
	}
	needs, err := judge.ParseNeeds(spec.Needs)
	return Basis{evidence.Basis{Name: name, Text: text}, needs}, err
}

// Lacks names the evidence that the basis needs and that a trace of the item does not hold.
func (b Basis) Lacks(item evidence.Item, trace evidence.Trace) []string {
	return evidence.NewView(item, evidence.Execution{Trace: trace, Latency: evidence.NoLatency}).Lacks(b.Needs)
}
