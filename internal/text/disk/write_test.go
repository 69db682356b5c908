package disk_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay-eval/assay/internal/text/disk"
)

func TestWriteWithIsAllOrNothing(t *testing.T) {
	path, long := filepath.Join(t.TempDir(), "file"), strings.Repeat("row\n", 100_000)
	writes := func(text string, end error) func(io.Writer) error {
		return func(w io.Writer) error {
			_, err := io.WriteString(w, text)
			return errors.Join(err, end)
		}
	}
	if err := disk.WriteWith(path, writes(long, nil)); err != nil {
		t.Fatal(err)
	}
	broken := errors.New("no more rows")
	if err := disk.WriteWith(path, writes(long+long, broken)); !errors.Is(err, broken) {
		t.Errorf("got %v, want the writer's own error", err)
	}
	if got, err := os.ReadFile(path); err != nil || string(got) != long {
		t.Errorf("the file has %d bytes, not the first %d: %v", len(got), len(long), err)
	}
	if err := disk.WriteWith(filepath.Join(path, "under a file"), writes(long, nil)); err == nil {
		t.Error("a file was written under another")
	}
}
