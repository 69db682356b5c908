// Package disk finds and reads the files that a project names, and replaces files safely.
package disk

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/natefinch/atomic"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Resolve returns the path of a file that is named relative to dir, or absolutely.
func Resolve(dir, name string) string {
	name = filepath.FromSlash(name)
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(dir, name)
}

// Stem returns a file's name without its folder or extension.
func Stem(path string) string {
	name := filepath.Base(path)
	return strings.TrimSuffix(name, filepath.Ext(name))
}

var plainName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]*$`)

// IsPlainName reports whether a name that a user chose can be a file's as it is.
func IsPlainName(name string) bool { return plainName.MatchString(name) }

// ReadText reads text as an editor on any system may have saved it: it heeds and
// drops a byte-order mark, and turns CRLF into LF.
func ReadText(path string) (string, error) {
	content, err := os.ReadFile(path)
	if err == nil {
		content, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	}
	return strings.ReplaceAll(string(content), "\r\n", "\n"), err
}

// Decoded reads UTF-8 from text that may start with a byte-order mark.
func Decoded(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// WriteFile replaces the file at path in one step, so that a crash leaves the
// old content or the new, and a power cut after it returns leaves the new. It makes the folder if need be, follows a link, and
// keeps an existing file's permissions.
func WriteFile(path string, data []byte) error { return WriteFrom(path, bytes.NewReader(data)) }

// WriteWith is [WriteFile] for content that a function makes. If that fails, nothing is written.
func WriteWith(path string, write func(io.Writer) error) error {
	r, w := io.Pipe()
	made := make(chan error, 1)
	go func() {
		out := bufio.NewWriter(w)
		err := write(out)
		if err == nil {
			err = out.Flush()
		}
		w.CloseWithError(err)
		made <- err
	}()
	err := WriteFrom(path, r)
	r.CloseWithError(io.ErrClosedPipe)
	if cause := <-made; cause != nil && !errors.Is(cause, io.ErrClosedPipe) {
		return cause
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}

// WriteFrom is [WriteFile] for content that is too large to hold.
func WriteFrom(path string, content io.Reader) error {
	existing, err := filepath.EvalSymlinks(path)
	if err == nil {
		defer syncFolder(filepath.Dir(existing))
		return atomic.WriteFile(existing, content)
	}
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	defer syncFolder(filepath.Dir(path))
	if err := atomic.WriteFile(path, content); err != nil {
		return err
	}
	// A temporary file starts out private. Those who may read the folder may read this.
	folder, err := os.Stat(filepath.Dir(path))
	if err != nil {
		return err
	}
	return os.Chmod(path, folder.Mode()&0o644)
}
