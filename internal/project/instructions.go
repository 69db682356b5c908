package project

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/judge"
	"github.com/assay-eval/assay/internal/text/disk"
	"github.com/assay-eval/assay/internal/text/yamlfile"
	"github.com/assay-eval/assay/notice"
)

// WrittenJudge is the judge that an evaluation gives a criterion, with its place in the project's file.
type WrittenJudge struct {
	Spec judge.Spec
	// Evaluations are all those that take the criterion's judge from that place.
	Evaluations []string

	file string
	path []string
}

// JudgeOf finds where the judge of an evaluation's criterion is written. It is an error if
// the file no longer says what it did when the project was read.
func (p *Project) JudgeOf(evaluation, criterion string) (WrittenJudge, error) {
	asking, _ := p.Evaluations.Get(evaluation)
	asked, _ := asking.Criteria.Get(criterion)
	w := WrittenJudge{Spec: asked.Judge, file: p.Path(FileName)}
	written, err := judgesIn(w.file)
	if err != nil {
		return w, err
	}
	pathIn := func(evaluation string) []string {
		if own := []string{"evaluations", evaluation, "criteria", criterion}; written[keyOf(own)] != "" {
			return own
		}
		return []string{"criteria", criterion, "judge"}
	}
	w.path = pathIn(evaluation)
	for _, e := range p.Evaluations {
		if _, asks := e.Spec.Criteria.Get(criterion); asks && slices.Equal(pathIn(e.Name), w.path) {
			w.Evaluations = append(w.Evaluations, e.Name)
		}
	}
	return w, w.checkAgainst(written)
}

func (w WrittenJudge) checkAgainst(written map[string]string) error {
	if written[w.Key()] != textOf(w.Spec) {
		return notice.Errorf(notice.OutOfDate, "%s has changed in %s since the project was read: start again", w.Key(), FileName)
	}
	return nil
}

// Key names the place, such as criteria.correct.judge.
func (w WrittenJudge) Key() string { return keyOf(w.path) }

func keyOf(path []string) string { return strings.Join(path, ".") }

// textOf is equal for judges that are written alike, and empty for none.
func textOf(spec judge.Spec) string {
	if spec.IsZero() {
		return ""
	}
	return string(evidence.Canonical(spec))
}

// judgesIn returns the [textOf] every judge in a project file, by its key.
func judgesIn(path string) (map[string]string, error) {
	var declared file
	_, err := yamlfile.Load(path, &declared)
	written := map[string]string{}
	for _, entry := range declared.Judges {
		written[keyOf([]string{"judges", entry.Name})] = textOf(entry.Spec)
	}
	for _, entry := range declared.Criteria {
		written[keyOf([]string{"criteria", entry.Name, "judge"})] = textOf(entry.Spec.Judge)
	}
	for _, e := range declared.Evaluations {
		for _, entry := range e.Spec.Criteria {
			written[keyOf([]string{"evaluations", e.Name, "criteria", entry.Name})] = textOf(entry.Spec)
		}
	}
	return written, err
}

// Instructed returns the judge with more instructions after its own. A named judge is
// used and not changed, since other criteria may have it too.
func (w WrittenJudge) Instructed(more string) judge.Spec {
	spec := w.Spec
	if spec.Name != "" {
		spec = judge.Spec{Inline: judge.Inline{Use: spec.Name}}
	}
	spec.Instructions = strings.TrimSpace(strings.TrimSpace(spec.Instructions) + "\n" + more)
	return spec
}

// Config returns the YAML of the keys that [WrittenJudge.Instruct] sets.
func (w WrittenJudge) Config(more string) (string, error) {
	spec := w.Instructed(more)
	var keys any = judge.PromptKeys{Instructions: spec.Instructions}
	if w.Spec.Name != "" {
		keys = spec
	}
	for _, key := range slices.Backward(w.path) {
		keys = map[string]any{key: keys}
	}
	config, err := yamlfile.Marshal(keys)
	return string(config), err
}

// Instruct writes [WrittenJudge.Instructed] to the project's file. It keeps comments, and
// writes nothing if that would change another judge, as it may through an anchor.
func (w WrittenJudge) Instruct(more string) error {
	original, err := os.ReadFile(w.file)
	if err != nil {
		return err
	}
	wanted, err := judgesIn(w.file)
	if err != nil {
		return err
	}
	if err := w.checkAgainst(wanted); err != nil {
		return err
	}
	spec := w.Instructed(more)
	wanted[w.Key()] = textOf(spec)

	folder, err := os.MkdirTemp("", "assay-edit-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	draft := filepath.Join(folder, FileName)
	// Setting one key keeps the comments inside a judge. A name or an alias is replaced whole.
	changes := []yamlfile.Change{yamlfile.Set(spec.Instructions, append(slices.Clip(w.path), "instructions")...), yamlfile.Set(spec, w.path...)}
	for _, change := range changes {
		if err := os.WriteFile(draft, original, 0o600); err != nil {
			return err
		}
		refused := yamlfile.Edit(draft, change)
		got, unreadable := judgesIn(draft)
		if errors.Join(refused, unreadable) != nil || !maps.Equal(got, wanted) {
			continue
		}
		edited, err := os.ReadFile(draft)
		if err != nil {
			return err
		}
		return disk.WriteFile(w.file, edited)
	}
	return notice.Errorf(notice.Refused, "%s is shared through an anchor in %s, so nothing was written: give it a judge of its own, and run the command again", w.Key(), FileName)
}

// ModelAskedBy returns the chat model that has a judge's last word, or "" if it asks none.
func (p *Project) ModelAskedBy(spec judge.Spec) (name string) {
	for _, j := range parts(spec) {
		model, key := j.model()
		if model == "" && (key != "model" || j.Rubric != nil) {
			model = p.DefaultModel
		}
		if next := j.refersTo(); next != "" {
			model = p.ModelAskedBy(p.Judges[next])
		}
		if model != "" {
			name = model
		}
	}
	return name
}
