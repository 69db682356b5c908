package disk

import (
	"os"
	"path/filepath"

	"github.com/natefinch/atomic"
)

// Replace moves a file that has been synced to path in one step, and sees that the
// move survives a power cut.
func Replace(from, path string) error {
	if err := atomic.ReplaceFile(from, path); err != nil {
		return err
	}
	syncFolder(filepath.Dir(path))
	return nil
}

// syncFolder flushes a folder's list of names. On macOS [os.File.Sync] also flushes
// the drive's cache (F_FULLFSYNC). Windows and some network file systems cannot
// sync a folder, and the file is in place by now, so a failure is not reported.
func syncFolder(dir string) {
	if folder, err := os.Open(dir); err == nil {
		_, _ = folder.Sync(), folder.Close()
	}
}
