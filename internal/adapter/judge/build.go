package judge

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/subprocess"
	"github.com/assay-eval/assay/internal/model"
	"github.com/assay-eval/assay/internal/model/call"
	"github.com/assay-eval/assay/internal/text/disk"
	"github.com/assay-eval/assay/internal/text/tmpl"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// Env is what judges need from the project and the run.
type Env struct {
	// Dir is the project's folder.
	Dir         string
	Models      *model.Models
	Calls       *call.Client
	Concurrency int
	// Named holds the project's judges.
	Named map[string]Spec
	// DefaultModel answers rubrics, and built-in judges that name no model.
	DefaultModel string
	// PromptOrder is that of the built-in prompts that have no examples and choose none.
	PromptOrder PromptOrder
	// Peers are the criteria of the evaluation, of which a judge may ask several together.
	Peers []Peer
	// Scope salts the cache keys of unversioned judges.
	Scope string
	// Examples returns up to n labelled traces of the train split.
	Examples func(ctx context.Context, criterion evidence.Criterion, n int) ([]Example, error)
	// EntryPoints, if set, checks the adapters that are left to Python.
	EntryPoints *subprocess.EntryPoints
}

// Example is a labelled trace to show a model judge.
type Example struct {
	ID      evidence.ID
	View    evidence.View
	Outcome evidence.Outcome
	// Note is the labeller's reason.
	Note string
}

// New builds the judge of a criterion. It starts no process, reads no secret
// and opens no connection.
func New(ctx context.Context, spec Spec, criterion evidence.Criterion, env Env) (*Adapter, error) {
	if err := spec.Validate(); err != nil {
		return nil, err
	}
	return (&builder{env: env, criterion: criterion}).build(ctx, spec)
}

type builder struct {
	env       Env
	criterion evidence.Criterion
	// within lists the names being resolved, outermost first.
	within []string
	// expected is set while an item's expectations are built.
	expected *Expected
	// keys are those of the judge being built, and of the judges around it.
	keys PromptKeys
}

// build takes a valid Spec.
func (b *builder) build(ctx context.Context, spec Spec) (*Adapter, error) {
	chosen := spec.chosen()[0]
	if b.expected != nil && (spec.IsSet() || spec.Adapter != "") {
		return nil, errors.New("a dataset cannot name code to run: define the judge under judges, and give its name here")
	}
	inner := *b
	inner.keys = spec.within(b.keys)
	a, err := chosen.kind.build(ctx, &inner)
	if err != nil {
		return nil, chosen.locate(err)
	}
	if spec.PromptKeys != (PromptKeys{}) && !a.hasModel() {
		key := firstKey(spec.PromptKeys)
		return nil, yamlfile.At(fmt.Errorf("%s has no meaning for a judge that asks no model: remove it", key), key)
	}
	a.sight = sightOf(spec, chosen.kind, a)
	if a.ID.IsZero() { // a check is what its configuration says
		settings := spec.Inline
		settings.Needs = nil
		a.ID = identify("check", settings)
		a.Name = strings.TrimSpace(chosen.key + " " + a.Name)
	}
	if len(spec.Needs) > 0 {
		if a, err = requiring(a, spec.Needs); err != nil {
			return nil, yamlfile.At(err, "needs")
		}
	}
	a.cacheID = a.ID
	if !a.Versioned {
		a.cacheID = evidence.Hash("scoped judge", []string{a.ID.String(), b.env.Scope})
	}
	return a, nil
}

// uses notes something from the project that an item's expectations rest on.
func (b *builder) uses(id evidence.ID) {
	if b.expected != nil {
		b.expected.used[id] = &Adapter{ID: id, Versioned: true}
	}
}

// usesModel notes a model that an item's expectations ask, with how they ask it.
func (b *builder) usesModel(a asker) {
	if b.expected != nil {
		used := &Adapter{Versioned: true, ready: a.model.Ready}
		a.identify(used, "model", nil)
		b.expected.used[used.ID] = used
	}
}

// readFile reads a text that is part of the judge.
func (b *builder) readFile(path string) (string, error) {
	read := disk.ReadText
	if b.expected != nil {
		read = b.expected.readOnce
	}
	text, err := read(disk.Resolve(b.env.Dir, path))
	b.uses(evidence.Hash("file", []string{path, text}))
	return text, err
}

func (b *builder) redactor() (id evidence.ID) {
	if b.env.Calls == nil {
		return id
	}
	return b.env.Calls.RedactorID()
}

// named is a reference to one of the project's judges.
type named string

func (named) validate() error { return nil }

func (n named) build(ctx context.Context, b *builder) (*Adapter, error) {
	name := string(n)
	if b.expected != nil && b.keys != (PromptKeys{}) {
		return nil, fmt.Errorf("a dataset cannot change the judge %s: write %s where it is defined", name, firstKey(b.keys))
	}
	if b.expected != nil {
		a, err := b.expected.judgeNamed(ctx, name)
		if err != nil {
			return nil, err
		}
		return new(*a), nil // the builder goes on to change it
	}
	spec, ok := b.env.Named[name]
	if !ok {
		return nil, fmt.Errorf("no judge is named %q%s: define it under judges", name, yamlfile.Nearest(name, slices.Sorted(maps.Keys(b.env.Named))))
	}
	inner := *b
	inner.within = append(slices.Clip(b.within), name)
	if slices.Contains(b.within, name) {
		return nil, fmt.Errorf("judges refer to each other in a circle: %s", strings.Join(inner.within, ", "))
	}
	var a *Adapter
	err := spec.Validate()
	if err == nil {
		a, err = inner.build(ctx, spec)
	}
	if err != nil {
		// The error's own position is in the other judge, so only its text is kept.
		return nil, errors.New("judge " + name + ": " + err.Error())
	}
	a.Name = name
	return a, nil
}

// parseNeeds reads the needs key into required parts and required columns.
func parseNeeds(names []string) (needs evidence.Fields, columns []string, err error) {
	for _, name := range names {
		if subject, ok := strings.CutPrefix(name, "observed."); ok && subject != "" {
			needs.Observed = append(needs.Observed, subject)
		} else if column, ok := strings.CutPrefix(name, "metadata."); ok && column != "" {
			columns = append(columns, column)
		} else if part := evidence.FieldNamed(name); part != 0 {
			needs.Requires |= part
		} else {
			parts := (^evidence.Field(0)).Names()
			return needs, nil, fmt.Errorf("%q is not evidence%s: write observed.SUBJECT, metadata.COLUMN or one of %s",
				name, yamlfile.Nearest(name, parts), strings.Join(parts, ", "))
		}
	}
	return needs, columns, nil
}

// requiring makes a judge require, and so see, more evidence.
func requiring(a *Adapter, names []string) (*Adapter, error) {
	needs, columns, err := parseNeeds(names)
	if err != nil {
		return nil, err
	}
	a.needs.Requires |= needs.Requires
	a.needs.Observed = slices.Concat(a.needs.Observed, needs.Observed)
	a.needs.Metadata = slices.Concat(a.needs.Metadata, columns)
	a.columns = slices.Concat(a.columns, columns)
	withNeeds := func(judge evidence.ID) evidence.ID {
		return identify("needs", struct {
			Judge evidence.ID `json:"judge"`
			Needs []string    `json:"needs"`
		}{judge, slices.Compact(slices.Sorted(slices.Values(names)))})
	}
	a.ID, a.questionFirstID = withNeeds(a.ID), withNeeds(a.QuestionFirstID())
	return a, nil
}

// viewVars returns the variables that a judge with these needs can name.
func viewVars(view evidence.View, needs evidence.Fields) tmpl.Vars {
	return tmpl.ViewVars(view.Select(needs), tmpl.Parts(needs))
}
