package archive

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
	"github.com/natefinch/atomic"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/text/disk"
)

// forgottenList names the file, beside the arms' files, that lists the cases that no import may add.
const forgottenList = ".forgotten"

// Forget deletes the traces of some cases from every arm's file in a project, and
// keeps later imports from adding them. It returns the files that it changed.
func Forget(projectDir string, cases []evidence.ID) (changed []string, err error) {
	dir := filepath.Join(projectDir, filepath.Dir(Path("")))
	files, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	gone, readErr := forgottenIn(dir)
	if err = errors.Join(err, readErr); err != nil {
		return nil, err
	}
	for _, id := range cases {
		gone[id] = true
	}
	var list bytes.Buffer
	for id := range gone {
		fmt.Fprintln(&list, id)
	}
	if err := atomic.WriteFile(filepath.Join(dir, forgottenList), &list); err != nil {
		return nil, err
	}
	for _, file := range files {
		if filepath.Ext(file.Name()) != ".jsonl" {
			continue
		}
		dropped, err := drop(filepath.Join(dir, file.Name()), gone)
		if err != nil {
			return changed, err
		}
		if dropped {
			changed = append(changed, filepath.ToSlash(filepath.Join(filepath.Dir(Path("")), file.Name())))
		}
	}
	return changed, nil
}

func forgottenIn(dir string) (map[evidence.ID]bool, error) {
	gone, path := map[evidence.ID]bool{}, filepath.Join(dir, forgottenList)
	content, err := os.ReadFile(filepath.Clean(path))
	if errors.Is(err, fs.ErrNotExist) {
		return gone, nil
	}
	for digest := range bytes.FieldsSeq(content) {
		id, err := evidence.ParseID(string(digest))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		gone[id] = true
	}
	return gone, err
}

func drop(path string, gone map[evidence.ID]bool) (dropped bool, err error) {
	lock := flock.New(beside(path, "lock"))
	if err := lock.Lock(); err != nil {
		return false, err
	}
	defer lock.Close()
	fresh, err := os.OpenFile(beside(path, "new"), os.O_RDWR|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return false, err
	}
	defer os.Remove(fresh.Name())
	defer fresh.Close()
	out := bufio.NewWriter(fresh)
	err = scan(path, func(_ key, line []byte, _ int) error {
		c, err := caseOf(line)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		if gone[c.ID()] {
			dropped = true
			return nil
		}
		_, err = out.Write(append(line, '\n'))
		return err
	})
	if err = errors.Join(err, out.Flush(), fresh.Sync(), fresh.Close()); err != nil || !dropped {
		return false, err
	}
	return true, disk.Replace(fresh.Name(), path)
}
