// Package disk finds the files that a project names, and replaces files safely.
package disk

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/natefinch/atomic"
)

// Resolve returns the path of a file that is named relative to dir, or absolutely.
func Resolve(dir, name string) string {
	if name = filepath.FromSlash(name); filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(dir, name)
}

// Stem returns a file's name without its folder or extension.
func Stem(path string) string {
	name := filepath.Base(path)
	return strings.TrimSuffix(name, filepath.Ext(name))
}

// WriteFile replaces the file at path in one step, so that a crash leaves the
// old content or the new. It makes the folder if need be, follows a link, and
// keeps an existing file's permissions.
func WriteFile(path string, data []byte) error { return WriteFrom(path, bytes.NewReader(data)) }

// WriteFrom is [WriteFile] for content that is too large to hold.
func WriteFrom(path string, content io.Reader) error {
	existing, err := filepath.EvalSymlinks(path)
	if err == nil {
		return atomic.WriteFile(existing, content)
	}
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	if err := atomic.WriteFile(path, content); err != nil {
		return err
	}
	return os.Chmod(path, 0o644) // a temporary file starts out private
}
