package app

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"

	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/text/disk"
)

// UIKey opens a UI that is not shared.
type UIKey struct {
	Key string
	// Path is the file that holds the key, which only its owner can read.
	Path string
}

var wellFormedKey = regexp.MustCompile(`^[A-Z2-7]{26,}$`)

// UIKey returns the project's key, which is kept so that cookies outlast a restart.
// It makes a new one if the file is missing, damaged, another account's or readable by others.
func (a *App) UIKey() (UIKey, error) {
	p, err := a.Project()
	if err != nil {
		return UIKey{}, err
	}
	path := filepath.Join(p.Dir, store.Folder, "ui-key")
	if kept, err := os.ReadFile(path); err == nil && isPrivate(path) && wellFormedKey.Match(kept) {
		return UIKey{Key: string(kept), Path: path}, nil
	}
	if err := store.MakeFolder(filepath.Dir(path)); err != nil {
		return UIKey{}, err
	}
	key := rand.Text()
	if err := disk.WritePrivate(path, []byte(key)); err != nil {
		return UIKey{}, fmt.Errorf("cannot keep the key of the UI: %w", err)
	}
	return UIKey{Key: key, Path: path}, nil
}

// isPrivate reports whether only its owner can read a file. On Windows, which has no
// such modes, the folder's own permissions decide.
func isPrivate(path string) bool {
	info, err := os.Stat(path)
	return err == nil && (runtime.GOOS == "windows" || info.Mode().Perm()&0o077 == 0)
}
