package failure

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/text/yamlfile"
	"github.com/assay-eval/assay/notice"
)

// Mode is a way of failing that recurs, found by comparing incidents.
type Mode struct {
	file
	ModeKeys
	// Version counts the confirmations. Confirmed is false until the first, and
	// after any change to what was confirmed or to the evidence for it.
	Version   int  `json:"version"`
	Confirmed bool `json:"confirmed"`
	// Changes say how reviews and codes have changed the mode since its file was written.
	Changes []string `json:"changes,omitempty"`

	// written is what the file holds.
	written ModeKeys
	doc     *yamlfile.Document
}

// ModeKeys is a failure mode as it is written. It holds no text of any case.
type ModeKeys struct {
	Title      string         `json:"title" jsonschema:"The failure in a few words."`
	Definition string         `json:"definition" jsonschema:"What a trace must show to count. It describes behaviour, and not its cause."`
	Codes      []string       `json:"codes,omitempty" jsonschema:"The codes whose incidents the mode groups."`
	Examples   []Link         `json:"examples,omitempty" jsonschema:"Failed traces that show the mode. It takes two to confirm it."`
	Contrasts  []Link         `json:"contrasts,omitempty" jsonschema:"Passing traces that are like the examples, and that the definition must not fit."`
	RootCause  *RootCause     `json:"root_cause,omitzero" jsonschema:"Why it happens, if that is known. It is no part of the definition."`
	Criterion  *ModeCriterion `json:"criterion,omitzero" jsonschema:"The criterion that measures the mode. Written by assay failures criterion."`
	Versions   []ModeVersion  `json:"versions,omitempty" jsonschema:"Each confirmation, oldest first. Written by assay failures confirm."`
}

// Link points at a trace.
type Link struct {
	Trace evidence.ID `json:"trace" jsonschema:"The trace's ID."`
	Run   string      `json:"run" jsonschema:"A run that holds it."`
	Arm   string      `json:"arm" jsonschema:"That run's arm."`
	Step  int         `json:"step,omitzero" jsonschema:"The step where the failure is first observable."`
}

// At links to the step that one of the incident's notes cites.
func (in *Incident) At(note Note) Link { return Link{in.Trace, in.Run, in.Arm, note.Step} }

// RootCause explains a mode. Traces show that something happened and never why,
// so it needs evidence of its own.
type RootCause struct {
	Claim    string   `json:"claim" jsonschema:"The mechanism or condition that explains the failure."`
	Evidence []string `json:"evidence" jsonschema:"What shows it, beyond the incidents: an experiment, a reproduction, a line of code."`
}

// ModeCriterion records what was made from a mode.
type ModeCriterion struct {
	Name        string `json:"name" jsonschema:"The criterion's name in assay.yaml."`
	FromVersion int    `json:"from_version" jsonschema:"The version of the mode that it was drafted from."`
	Evaluation  string `json:"evaluation" jsonschema:"The evaluation in which the incidents were found."`
	Prompt      string `json:"prompt,omitempty" jsonschema:"The drafted judge's prompt."`
	Regression  string `json:"regression" jsonschema:"The dataset of the incidents' cases, for assay failures regress."`
}

// ModeVersion is a definition as a person confirmed it.
type ModeVersion struct {
	Title      string      `json:"title" jsonschema:"The title then."`
	Definition string      `json:"definition" jsonschema:"The definition then."`
	By         string      `json:"by" jsonschema:"Who confirmed it."`
	On         string      `json:"date" jsonschema:"The date."`
	Digest     evidence.ID `json:"digest" jsonschema:"Covers the title, definition, codes, examples and contrasts."`
	Groups     []string    `json:"groups,omitempty" jsonschema:"The first names of its codes, and of those merged into them. A later merge that adds to these makes the mode a draft."`
}

func (k ModeKeys) digest() evidence.ID {
	k.RootCause, k.Criterion, k.Versions = nil, nil, nil
	return evidence.Hash("failure mode", k)
}

func (k ModeKeys) validate() error {
	faults := errors.Join(
		yamlfile.Required(k.Title, "name the failure in a few words", "title"),
		yamlfile.Required(k.Definition, "say what a trace must show to count", "definition"),
	)
	if k.RootCause != nil {
		faults = errors.Join(faults, yamlfile.At(k.RootCause.validate(), "root_cause"))
	}
	return faults
}

func (c RootCause) validate() error {
	const advice = "traces show what happened and not why, so give an experiment, a reproduction or a place in the code"
	return errors.Join(
		yamlfile.Required(c.Claim, "say what explains the failure", "claim"),
		yamlfile.Required(strings.Join(c.Evidence, ""), advice, "evidence"),
	)
}

func loadModes(dir string) ([]*Mode, error) {
	return loadFolder(dir, ModeFolder, func(f file) *Mode { return &Mode{file: f} })
}

func (m *Mode) load(dir string) (err error) {
	m.written = ModeKeys{}
	if m.doc, err = yamlfile.Load(m.in(dir), &m.written); err != nil {
		return err
	}
	m.reset()
	return m.doc.Locate(m.validate())
}

// reset makes the mode what its file says.
func (m *Mode) reset() {
	m.ModeKeys, m.Changes, m.Version = m.written, nil, len(m.written.Versions)
	m.Confirmed = m.Version > 0 && m.Versions[m.Version-1].Digest == m.digest()
}

// edit changes a mode's file, keeping its comments.
func (a *Analysis) edit(ctx context.Context, m *Mode, changes ...yamlfile.Change) error {
	if err := yamlfile.Edit(m.in(a.project.Dir), changes...); err != nil {
		return err
	}
	if err := m.load(a.project.Dir); err != nil {
		return err
	}
	return a.follow(ctx, m)
}

// changesTo returns the edits that give the mode's file another definition.
func (m *Mode) changesTo(next ModeKeys) []yamlfile.Change {
	was := m.written
	return slices.Concat(changed("title", was.Title, next.Title), changed("definition", was.Definition, next.Definition),
		changed("codes", was.Codes, next.Codes), changed("examples", was.Examples, next.Examples), changed("contrasts", was.Contrasts, next.Contrasts))
}

// Mode returns the failure mode with a name.
func (a *Analysis) Mode(name string) (*Mode, error) {
	var names []string
	for _, m := range a.Modes {
		if slug(m.Name) == slug(name) {
			return m, nil
		}
		names = append(names, m.Name)
	}
	return nil, notice.Errorf(notice.NotFound, "there is no failure mode %q%s", name, yamlfile.Nearest(name, names)).Advise("%s lists them", notice.Failures)
}

// CodesOf returns the codes that now stand for a mode's.
func (a *Analysis) CodesOf(m *Mode) (codes []string) {
	for _, written := range m.Codes {
		if code := a.codebook.resolve(slug(written)); !slices.Contains(codes, code) {
			codes = append(codes, code)
		}
	}
	return codes
}

// IncidentsOf returns those that have one of a mode's codes or are its examples,
// in the order in which they were found.
func (a *Analysis) IncidentsOf(m *Mode) (list []*Incident) {
	codes := a.CodesOf(m)
	for _, in := range a.found.list {
		coded := slices.ContainsFunc(in.Codes, func(code string) bool { return slices.Contains(codes, code) })
		if coded || linksTo(m.Examples, in.Trace) {
			list = append(list, in)
		}
	}
	return list
}

// ExamplesOf returns those of a mode's examples that are incidents in this store.
func (a *Analysis) ExamplesOf(m *Mode) (list []*Incident) {
	for _, example := range m.Examples {
		if in := a.found.byTrace[example.Trace]; in != nil {
			list = append(list, in)
		}
	}
	return list
}
