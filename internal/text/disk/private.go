package disk

import (
	"errors"
	"os"
	"path/filepath"
)

// WritePrivate replaces the file at path with one that only its owner could ever read.
// Unlike [WriteFile] it follows no link and keeps no permissions.
func WritePrivate(path string, data []byte) error {
	file, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+"-*")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(data)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	return Replace(file.Name(), path)
}
