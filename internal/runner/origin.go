package runner

import (
	"context"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/target"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/text/secret"
)

// checkout is the state of the git repository that holds the project. It is zero outside one.
type checkout struct {
	commit string
	// edited is true if a file that git tracks differs from the commit.
	edited bool
	// untracked are the files and folders that git neither tracks nor ignores, as absolute paths.
	untracked []string
}

func readCheckout(ctx context.Context, dir string) checkout {
	git := func(args ...string) (string, error) {
		out, err := exec.CommandContext(ctx, "git", append([]string{"--no-optional-locks", "-C", dir}, args...)...).Output()
		return string(out), err
	}
	head, err := git("rev-parse", "HEAD", "--show-cdup")
	if err != nil {
		return checkout{}
	}
	commit, toRoot, _ := strings.Cut(head, "\n")
	root := filepath.Join(dir, strings.TrimSpace(toRoot))
	status, err := git("status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal")
	// A checkout that cannot be read is not known to be clean.
	c := checkout{commit: commit, edited: err != nil}
	for entry := range strings.SplitSeq(status, "\x00") {
		if path, untracked := strings.CutPrefix(entry, "?? "); untracked {
			c.untracked = append(c.untracked, filepath.Join(root, path))
		} else if entry != "" {
			c.edited = true
		}
	}
	return c
}

func (c checkout) isUntracked(path string) bool {
	return slices.ContainsFunc(c.untracked, func(untracked string) bool {
		return path == untracked || strings.HasPrefix(path, untracked+string(filepath.Separator))
	})
}

// recordOrigin says in the manifest of a run of the application where it came from.
func (j *Job) recordOrigin() (err error) {
	if j.earlier != nil {
		return nil
	}
	j.Run.Manifest.GitSHA = j.runner.checkout.commit
	if arm, _ := j.runner.project.Arms.Get(j.Run.Manifest.Arm); j.target != nil {
		j.Run.Manifest.Options, err = optionsOf(arm.Spec)
	}
	j.markUncommitted()
	return err
}

// markUncommitted marks a run that its commit does not describe. An untracked file counts only if
// the run read it, so that a report or a sheet of labels beside the project marks nothing.
func (j *Job) markUncommitted() {
	m, p, from := &j.Run.Manifest, j.runner.project, j.runner.checkout
	if j.earlier != nil || from.commit == "" {
		return
	}
	arm, _ := p.Arms.Get(m.Arm)
	dataset, _ := p.Datasets.Get(m.Dataset)
	read := []string{project.FileName, dataset.Path, arm.PromptFile}
	if arm.Recorded != nil {
		read = append(read, arm.Recorded.Path)
	}
	for _, code := range slices.Concat(m.Code, m.InstrumentCode()) {
		read = slices.AppendSeq(read, maps.Keys(code.Files))
	}
	if j.executor != nil {
		read = slices.AppendSeq(read, maps.Keys(j.executor.Code().Declared()))
	}
	m.Uncommitted = from.edited || slices.ContainsFunc(read, func(path string) bool { return path != "" && from.isUntracked(p.Path(path)) })
}

// optionsOf returns the keys of an arm that shape its answers and are not in its sheet. Headers
// and environment variables are left out, since that is where credentials go.
func optionsOf(spec target.Spec) (options map[string]evidence.Value, _ error) {
	keys := struct {
		Options       evidence.Value `json:"options,omitzero"`
		Tools         []target.Tool  `json:"tools,omitempty"`
		MaxToolRounds int            `json:"max_tool_rounds,omitzero"`
		Body          evidence.Value `json:"body,omitzero"`
	}{Options: spec.Options.Value, Tools: spec.Tools, MaxToolRounds: spec.MaxToolRounds}
	if spec.HTTP != nil {
		keys.Body = spec.HTTP.Body
	}
	written, err := evidence.ValueOf(keys)
	if err != nil {
		return nil, err
	}
	err = json.Unmarshal(evidence.Canonical(withoutCredentials(written.Any())), &options)
	return options, err
}

// withoutCredentials hides, in decoded JSON, the text of each key that is named like a credential.
func withoutCredentials(value any) any {
	switch value := value.(type) {
	case []any:
		for i, element := range value {
			value[i] = withoutCredentials(element)
		}
	case map[string]any:
		for name, member := range value {
			value[name] = withoutCredentials(member)
			if _, isText := member.(string); isText && secret.NamesCredential(name) {
				value[name] = "[hidden]"
			}
		}
	}
	return value
}

// takeNote gives the run the note of the command. Without one, a run that finishes or
// judges an earlier one keeps that one's note.
func (j *Job) takeNote(last previousRun) {
	m, options := &j.Run.Manifest, j.runner.options
	switch {
	case options.Note != "":
		m.Note = options.Note
	case last.Run == nil:
	case j.Run.Row != 0, options.Stage == JudgeOnly:
		m.Note = last.Manifest.Note
	case last.State != store.RunComplete && last.Behaviour == j.Run.Behaviour:
		m.Note = last.Manifest.Note
	}
}
