package label

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/text/disk"
	"github.com/assay-eval/assay/notice"
)

// Folder is where a project keeps its saved labels.
const Folder = "data/labels"

// Kind is one kind of line in the saved files. A line is a JSON object with the
// kind's name under "kind", and says one thing that stays true, so that files
// merge in any order. Lines of other kinds are passed over.
type Kind struct {
	Name string
	// Facts lists all that the store has to save. Users' text goes in only with withText.
	Facts func(ctx context.Context, st *store.Store, withText bool) ([]Fact, error)
	// Read stores a line, and must add nothing when given it again. Lines come in
	// the order of their kinds. It is nil for lines that only people read.
	Read func(tx *store.Tx, line []byte) error
}

// Fact is one line.
type Fact struct {
	// Owner names the person whose file takes the line. Without one it goes with
	// the last line that has one, so that two people never write to one file.
	Owner string
	// Body marshals as an object, the same way each time.
	Body any
}

func (k Kind) line(f Fact) string {
	return `{"kind":` + string(evidence.Canonical(k.Name)) + "," + string(evidence.Canonical(f.Body)[1:])
}

// Saved says what [Save] wrote.
type Saved struct {
	// Files are those that changed, from the project's folder.
	Files []string `json:"files"`
	// Added counts the new lines by kind.
	Added map[string]int `json:"added"`
	// UnsavedExamples counts the examples of judges that were left out for their text.
	UnsavedExamples int `json:"unsaved_examples"`
}

// Save appends to the project's files what they lack: labels, samples and
// calibrations, and the facts of any more kinds.
func Save(ctx context.Context, st *results.Store, dir string, withText bool, more ...Kind) (Saved, error) {
	saved := Saved{Added: map[string]int{}}
	release, err := st.Lock(ctx, "save-labels")
	if err != nil {
		return saved, fmt.Errorf("saving labels: %w", err)
	}
	defer release()
	files, err := readFiles(dir)
	if err != nil {
		return saved, err
	}
	if err := recordCalibrations(ctx, st); err != nil {
		return saved, err
	}
	if !withText {
		examples, err := unsavedExamples(ctx, st.Store)
		if err != nil {
			return saved, err
		}
		saved.UnsavedExamples = len(examples)
	}
	known := map[string]bool{}
	for _, content := range files {
		for line := range bytes.Lines(content) {
			known[string(trimLine(line))] = true
		}
	}
	added, last := map[string][]string{}, store.Actor(ctx)
	for _, kind := range slices.Concat(builtinKinds, more) {
		facts, err := kind.Facts(ctx, st.Store, withText)
		if err != nil {
			return saved, err
		}
		for _, fact := range facts {
			if line := kind.line(fact); !known[line] {
				last = cmp.Or(fact.Owner, last)
				name := fileOf(last)
				known[line], added[name] = true, append(added[name], line)
				saved.Added[kind.Name]++
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(added)) {
		content := files[name]
		if len(content) > 0 && !bytes.HasSuffix(content, []byte("\n")) {
			content = append(content, '\n')
		}
		if err := disk.WriteFile(filepath.Join(dir, Folder, name), append(content, strings.Join(added[name], "\n")+"\n"...)); err != nil {
			return saved, err
		}
		saved.Files = append(saved.Files, Folder+"/"+name)
	}
	// One labeller on two branches appends to one file, and git is to keep both.
	attributes := filepath.Join(dir, Folder, ".gitattributes")
	if _, err := os.Stat(attributes); len(added) > 0 && errors.Is(err, fs.ErrNotExist) {
		return saved, disk.WriteFile(attributes, []byte("*.jsonl merge=union\n"))
	}
	return saved, nil
}

var notInFileName = regexp.MustCompile(`[^a-z0-9_-]+`)

// fileOf gives each name a file of its own that every system allows.
func fileOf(owner string) string {
	name := strings.Trim(notInFileName.ReplaceAllString(strings.ToLower(owner), "-"), "-")
	if name != owner || len(name) > 40 {
		name = strings.TrimPrefix(name[:min(len(name), 40)]+"-", "-") + evidence.Hash("labeller", owner).Short()[:6]
	}
	return name + ".jsonl"
}

func trimLine(line []byte) []byte { return bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff"))) }

func readFiles(dir string) (map[string][]byte, error) {
	files := map[string][]byte{}
	entries, err := os.ReadDir(filepath.Join(dir, Folder))
	if errors.Is(err, fs.ErrNotExist) {
		return files, nil
	}
	for _, entry := range entries {
		if err == nil && !entry.IsDir() && filepath.Ext(entry.Name()) == ".jsonl" {
			files[entry.Name()], err = os.ReadFile(filepath.Join(dir, Folder, entry.Name()))
		}
	}
	return files, err
}

// Load reads the project's saved files into the store, all or nothing. A file
// that was read before costs one hash and one look-up.
func Load(ctx context.Context, st *store.Store, dir string, more ...Kind) error {
	files, err := readFiles(dir)
	if err != nil {
		return err
	}
	kinds := slices.Concat(builtinKinds, more)
	var names []string
	for _, kind := range kinds {
		names = append(names, kind.Name)
	}
	var digests []evidence.ID
	lines := map[string][]savedLine{}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		digest := evidence.Hash("saved file", []any{evidence.HashBytes(files[name]), names})
		known, err := st.HasSavedFile(ctx, digest)
		if err == nil && !known {
			digests, err = append(digests, digest), sortLines(name, files[name], lines)
		}
		if err != nil {
			return err
		}
	}
	if len(digests) == 0 {
		return nil
	}
	return st.Write(func(tx *store.Tx) error {
		for _, kind := range kinds {
			if err := kind.readAll(tx, lines[kind.Name]); err != nil {
				return err
			}
		}
		for _, digest := range digests {
			if err := tx.PutSavedFile(digest); err != nil {
				return err
			}
		}
		return nil
	})
}

type savedLine struct {
	file   string
	number int
	text   []byte
}

func (l savedLine) fault(err error) error {
	return notice.Errorf(notice.InvalidFile, "%s/%s, line %d: %w; restore the line from git, or delete it", Folder, l.file, l.number, err)
}

// sortLines adds a file's lines to those of their kinds.
func sortLines(file string, content []byte, byKind map[string][]savedLine) error {
	line := savedLine{file: file}
	for text := range bytes.Lines(content) {
		line.number++
		line.text = trimLine(text)
		if len(line.text) == 0 {
			continue
		}
		if bytes.HasPrefix(line.text, []byte("<<<<<<<")) {
			return notice.Errorf(notice.InvalidFile, "%s/%s, line %d: a merge was left unfinished; keep the lines of both sides and delete the markers", Folder, file, line.number)
		}
		var head struct {
			Kind string `json:"kind"`
		}
		if err := json.Unmarshal(line.text, &head); err != nil || head.Kind == "" {
			return line.fault(errors.New(`this is not a JSON object with a "kind", as every saved line is`))
		}
		byKind[head.Kind] = append(byKind[head.Kind], line)
	}
	return nil
}

func (k Kind) readAll(tx *store.Tx, lines []savedLine) error {
	if k.Read == nil {
		return nil
	}
	for _, line := range lines {
		if err := k.Read(tx, line.text); err != nil {
			return line.fault(err)
		}
	}
	return nil
}
