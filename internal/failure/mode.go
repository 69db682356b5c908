package failure

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/text/yamlfile"
	"github.com/assay-eval/assay/notice"
)

// Mode is a way of failing that recurs, found by comparing incidents.
type Mode struct {
	file
	ModeKeys
	// Version counts the confirmations. Confirmed is false until the first, and
	// after any change to what was confirmed.
	Version   int  `json:"version"`
	Confirmed bool `json:"confirmed"`

	doc *yamlfile.Document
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

func loadModes(dir string) (modes []*Mode, err error) {
	files, faults := listFiles(dir, ModeFolder)
	for _, f := range files {
		m := &Mode{file: f}
		if err := m.load(dir); err != nil {
			faults = errors.Join(faults, err)
			continue
		}
		modes = append(modes, m)
	}
	return modes, faults
}

func (m *Mode) load(dir string) (err error) {
	m.ModeKeys = ModeKeys{}
	if m.doc, err = yamlfile.Load(m.in(dir), &m.ModeKeys); err != nil {
		return err
	}
	m.Version = len(m.Versions)
	m.Confirmed = m.Version > 0 && m.Versions[m.Version-1].Digest == m.digest()
	return m.doc.Locate(m.validate())
}

// edit changes the mode's file, keeping its comments.
func (m *Mode) edit(dir string, changes ...yamlfile.Change) error {
	if err := yamlfile.Edit(m.in(dir), changes...); err != nil {
		return err
	}
	return m.load(dir)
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
		if coded || slices.ContainsFunc(m.Examples, func(l Link) bool { return l.Trace == in.Trace }) {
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

// Definition makes or changes a mode. What it leaves empty stays as it was.
type Definition struct {
	Name, Title, Definition string
	Codes                   []string
	// Examples name incidents, and Contrasts passing traces. A mode that has
	// none, or whose codes change, is given some.
	Examples, Contrasts []string
}

// Define writes a mode, which is a draft until it is confirmed.
func (a *Analysis) Define(ctx context.Context, d Definition) (*Mode, error) {
	name, err := newName("failure mode", d.Name)
	if err != nil {
		return nil, err
	}
	m, err := a.Mode(name)
	if err != nil {
		m = &Mode{file: newFile(ModeFolder, name)}
	}
	next := &Mode{ModeKeys: m.ModeKeys}
	next.Title, next.Definition = cmp.Or(tidy(d.Title), m.Title), cmp.Or(tidy(d.Definition), m.Definition)
	if err := next.validate(); err != nil {
		return nil, notice.Errorf(notice.InvalidRequest, "%w", err)
	}
	if err := a.chooseCodes(next, d.Codes); err != nil {
		return nil, err
	}
	if err := a.chooseTraces(ctx, next, d); err != nil {
		return nil, err
	}
	changes := slices.Concat(changed("title", m.Title, next.Title), changed("definition", m.Definition, next.Definition),
		changed("codes", m.Codes, next.Codes), changed("examples", m.Examples, next.Examples), changed("contrasts", m.Contrasts, next.Contrasts))
	if err := m.edit(a.project.Dir, changes...); err != nil {
		return nil, err
	}
	if !slices.Contains(a.Modes, m) {
		a.Modes = append(a.Modes, m)
	}
	return m, nil
}

// tidy trims text, and undoes the line ends of a browser's forms.
func tidy(text string) string { return strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n")) }

// changed sets a key only if its value differs, so that comments inside it stay.
func changed[T any](key string, was, now T) []yamlfile.Change {
	if slices.Equal(evidence.Canonical(was), evidence.Canonical(now)) {
		return nil
	}
	return []yamlfile.Change{yamlfile.Set(now, key)}
}

func (a *Analysis) chooseCodes(m *Mode, typed []string) error {
	var codes []string
	for _, each := range typed {
		code, err := a.codebook.find(each)
		if err != nil {
			return err
		}
		codes = append(codes, code)
	}
	slices.Sort(codes)
	codes = slices.Compact(codes)
	if len(codes) > 0 && !slices.Equal(codes, slices.Sorted(slices.Values(a.CodesOf(m)))) {
		m.Codes, m.Examples = codes, nil
	}
	if len(m.Codes) == 0 {
		return notice.Errorf(notice.InvalidRequest, "a failure mode groups coded incidents: choose at least one code")
	}
	return nil
}

// Confirm records that a person stands by the mode as it now is, as its next version.
func (a *Analysis) Confirm(ctx context.Context, name string) (*Mode, error) {
	m, err := a.Mode(name)
	if err != nil || m.Confirmed {
		return m, err
	}
	shown := map[evidence.ID]bool{}
	for _, example := range m.Examples {
		if a.found.byTrace[example.Trace] == nil {
			return nil, notice.Errorf(notice.Refused, "the example %s is not an incident in this store", example.Trace.Short()).
				Advise("choose others with %s", notice.FailuresDefine.On(m.Name).With(notice.Example, "INCIDENT"))
		}
		shown[example.Trace] = true
	}
	if len(shown) < leastExamples {
		return nil, notice.Errorf(notice.Refused, "one incident is not a pattern").Advise("code another trace, and then run %s", notice.FailuresDefine.On(m.Name))
	}
	version := ModeVersion{m.Title, m.Definition, store.Actor(ctx), time.Now().Format(time.DateOnly), m.digest()}
	return m, m.edit(a.project.Dir, yamlfile.Append(version, "versions"))
}

// Explain records a mode's root cause, which changes nothing that is measured.
func (a *Analysis) Explain(ctx context.Context, name string, cause RootCause) (*Mode, error) {
	m, err := a.Mode(name)
	if err != nil {
		return nil, err
	}
	var own []string
	for _, each := range cause.Evidence {
		if _, err := a.Find(ctx, tidy(each)); err == nil {
			return nil, notice.Errorf(notice.InvalidRequest, "%s is an incident, which shows what happened and not why: give an experiment, a reproduction or a place in the code", each)
		}
		if tidy(each) != "" {
			own = append(own, tidy(each))
		}
	}
	cause = RootCause{tidy(cause.Claim), own}
	if err := cause.validate(); err != nil {
		return nil, notice.Errorf(notice.InvalidRequest, "%w", err)
	}
	return m, m.edit(a.project.Dir, yamlfile.Set(cause, "root_cause"))
}
