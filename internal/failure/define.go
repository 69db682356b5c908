package failure

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/text/yamlfile"
	"github.com/assay-eval/assay/notice"
)

// Definition makes or changes a mode. What it leaves empty stays as it was, unless it is Whole.
type Definition struct {
	Name, Title, Definition string
	Codes                   []string
	// Examples name incidents, and Contrasts passing traces. A mode that has
	// none, or whose codes change, is given some.
	Examples, Contrasts []string
	// Whole means that this is all of an existing mode, as a form sends it: what is empty was emptied.
	Whole bool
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
	next.Title, next.Definition = tidy(d.Title), tidy(d.Definition)
	if !d.Whole {
		next.Title, next.Definition = cmp.Or(next.Title, m.Title), cmp.Or(next.Definition, m.Definition)
	}
	if err := next.validate(); err != nil {
		return nil, notice.Errorf(notice.InvalidRequest, "%w", err)
	}
	if err := a.chooseCodes(next, d); err != nil {
		return nil, err
	}
	if err := a.chooseExamples(ctx, m, next, d); err != nil {
		return nil, err
	}
	if err := a.chooseContrasts(ctx, next, d); err != nil {
		return nil, err
	}
	if err := a.edit(ctx, m, m.changesTo(next.ModeKeys)...); err != nil {
		return nil, err
	}
	if !slices.Contains(a.Modes, m) {
		a.Modes = append(a.Modes, m)
	}
	return m, nil
}

// tidy trims text, and undoes the line ends of a browser's forms.
func tidy(text string) string { return strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n")) }

// changed sets a key only if its value differs, so that comments inside it stay. An emptied key is removed.
func changed[T any](key string, was, now T) []yamlfile.Change {
	if slices.Equal(evidence.Canonical(was), evidence.Canonical(now)) {
		return nil
	}
	if reflect.ValueOf(now).IsZero() {
		return []yamlfile.Change{yamlfile.Remove(key)}
	}
	return []yamlfile.Change{yamlfile.Set(now, key)}
}

func (a *Analysis) chooseCodes(m *Mode, d Definition) error {
	var codes []string
	for _, each := range d.Codes {
		code, err := a.codebook.find(each)
		if err != nil {
			return err
		}
		codes = append(codes, code)
	}
	slices.Sort(codes)
	codes = slices.Compact(codes)
	if len(codes) > 0 && !slices.Equal(codes, slices.Sorted(slices.Values(a.CodesOf(m)))) {
		m.Codes = codes
	}
	if len(m.Codes) == 0 || d.Whole && len(codes) == 0 {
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
		return nil, notice.Errorf(notice.Refused, "one incident is not a pattern").Advise("give another trace one of the mode's codes: %s lists them", notice.FailuresIncidents)
	}
	next := m.ModeKeys
	next.Codes = a.CodesOf(m)
	version := ModeVersion{m.Title, m.Definition, store.Actor(ctx), time.Now().Format(time.DateOnly), next.digest(), a.codebook.originsOf(m.Codes)}
	return m, a.edit(ctx, m, append(m.changesTo(next), yamlfile.Append(version, "versions"))...)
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
	return m, a.edit(ctx, m, yamlfile.Set(cause, "root_cause"))
}

// RemoveCause takes back a mode's root cause.
func (a *Analysis) RemoveCause(ctx context.Context, name string) (*Mode, error) {
	m, err := a.Mode(name)
	if err != nil {
		return nil, err
	}
	return m, a.edit(ctx, m, yamlfile.Remove("root_cause"))
}
