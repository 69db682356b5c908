package view

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// fileFixes say what to do about the faults that the system finds with a file.
var fileFixes = []struct {
	fault syscall.Errno
	fix   string
}{
	{syscall.EISDIR, "name a file, and not a folder"},
	{syscall.ENOTDIR, "a file is where a folder is needed, so move it or choose another path"},
	{syscall.EEXIST, "move it away, or choose another path"},
	{syscall.EACCES, "give your user access to it, or choose another path"},
	{syscall.EROFS, "choose a folder that can be written"},
	{syscall.ENOSPC, "free some space, and try again"},
	{syscall.ENAMETOOLONG, "choose a shorter name"},
}

// withFileFix completes a message that ends in the system's own words for a fault with a file,
// since those never say what to do. Any other message has said so already.
func withFileFix(message string, err error) string {
	fault, ok := errors.AsType[syscall.Errno](err)
	if !ok || !strings.HasSuffix(message, fault.Error()) {
		return message
	}
	if errors.Is(fault, fs.ErrNotExist) {
		return message + ": " + missingFileFix(err)
	}
	for _, each := range fileFixes {
		if each.fault == fault {
			return message + ": " + each.fix
		}
	}
	return message
}

func missingFileFix(err error) string {
	missing, ok := errors.AsType[*fs.PathError](err)
	if !ok {
		return "check the path"
	}
	folder := filepath.Dir(missing.Path)
	entries, err := os.ReadDir(folder)
	if errors.Is(err, fs.ErrNotExist) {
		return "there is no folder " + folder + ", so check the path or make the folder"
	}
	var beside []string
	for _, entry := range entries {
		beside = append(beside, entry.Name())
	}
	return "check the path" + yamlfile.Nearest(filepath.Base(missing.Path), beside)
}
