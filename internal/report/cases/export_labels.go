package cases

import (
	"cmp"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/sampling"
)

// stratified is the sampling of labels that were drawn at random, with a chance that
// depends on the verdict. A reader must weight them by their inclusion probabilities.
const stratified evidence.Sampling = "stratified"

// inclusions has each criterion's inclusion probabilities in a whole run, so that
// exporting a part of the run does not change them.
type inclusions map[string]sampling.Inclusion

func inclusionsOf(whole *results.Table) inclusions {
	all := inclusions{}
	for _, c := range whole.Criteria {
		all[c.Name()] = sampling.InclusionOf(whole, c)
	}
	return all
}

// labelFields says what a row's label is, who gave it to which wording, and how the row was chosen.
func labelFields(c *results.CriterionColumn, row int32, v CaseVerdict, inclusion sampling.Inclusion) []field {
	source, labeller := v.labelledBy(c, row)
	how, probability := evidence.Handpicked, evidence.Value{}
	if s := c.Sample; s != nil && s.Labels[row] != 0 && s.Source == source {
		how = evidence.Random
		if !s.Uniform {
			how = stratified
		}
		if p := inclusion.Of(s, row); p > 0 {
			probability = value(p)
		}
	}
	return []field{
		{"criterion_version", value(c.Version)}, {"criterion_id", text(c.Criterion.ID().Short())},
		{"label", text(v.Label.String())}, {"labelled_by", text(string(source))}, {"labeller", text(labeller)},
		{"sampling", text(string(how))}, {"inclusion_probability", probability}, {"note", text(v.joinedNotes())},
	}
}

// labelledBy returns the source of a row's label, and the names of those who gave it.
func (v CaseVerdict) labelledBy(c *results.CriterionColumn, row int32) (evidence.Source, string) {
	source := v.Undrawn
	if c.Sample != nil {
		source = cmp.Or(source, c.Sample.Source)
	}
	column := c.GradedCriterion.Labels
	if column != nil && c.RecordedLabels != nil && c.RecordedLabels[row] == v.Label {
		drawnToo := c.Sample != nil && c.Sample.Labels[row] != 0 && !c.Sample.FromColumn
		if !drawnToo {
			return column.Source, column.Labeller
		}
	}
	var names []string
	for _, l := range v.labels {
		if l.Source == source {
			names = append(names, l.Labeller)
		}
	}
	return source, strings.Join(names, ", ")
}

// joinedNotes gives a line to each note, with its labeller if the row has several.
func (v CaseVerdict) joinedNotes() string {
	lines := make([]string, len(v.LabelNotes))
	for i, l := range v.LabelNotes {
		lines[i] = l.Note
		if len(v.labels) > 1 {
			lines[i] = l.Labeller + ": " + l.Note
		}
	}
	return strings.Join(lines, "\n")
}
