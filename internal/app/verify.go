package app

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/gate"
	"github.com/assay-eval/assay/internal/contract"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/summary"
)

// VerifyRequest asks whether a gate's report or bundle is what it claims to be.
type VerifyRequest struct {
	Path string
	// Digest, if set, is the one that the report must have, with or without "sha256:".
	Digest string
	// PublicKey, if set, is the file of the key that must have signed it.
	PublicKey string
}

// VerifyFile recomputes a report or a bundle, and needs no project. A file that fails
// is no error: an error means that it could not be checked.
func VerifyFile(request VerifyRequest) (*summary.Verification, error) {
	var digest evidence.ID
	if request.Digest != "" {
		var err error
		digest, err = evidence.ParseID("sha256:" + strings.TrimPrefix(request.Digest, "sha256:"))
		if err != nil || digest.IsZero() {
			return nil, notice.Errorf(notice.InvalidRequest, "%q is not a report's digest: write sha256: and its 64 hex digits", request.Digest)
		}
	}
	key, err := readKey(request.PublicKey)
	if err != nil {
		return nil, err
	}
	file, err := os.Open(request.Path)
	if err != nil {
		return nil, notice.Errorf(notice.InvalidFile, "%w", err)
	}
	defer file.Close()
	v, err := contract.Verify(file, digest, key)
	if err != nil {
		return nil, notice.Errorf(notice.InvalidFile, "%s: %w", request.Path, err)
	}
	return v, nil
}

// Verify is [VerifyFile], and also counts the cases that the project's store has since
// forgotten. It makes no store where there is none.
func (a *App) Verify(ctx context.Context, request VerifyRequest) (*summary.Verification, error) {
	v, err := VerifyFile(request)
	if err != nil || !v.Verified {
		return v, err
	}
	if _, absent := os.Stat(filepath.Join(a.options.Dir, store.Folder)); absent == nil {
		if _, st, unusable := a.open(ctx); unusable == nil {
			return v, contract.FindDeleted(ctx, st.Store, v)
		}
	}
	return v, nil
}

// readKey returns nil for an empty path.
func readKey(path string) ([]byte, error) {
	if path == "" {
		return nil, nil
	}
	key, err := os.ReadFile(path)
	if err != nil {
		return nil, notice.Errorf(notice.InvalidFile, "reading the key: %w", err)
	}
	return key, nil
}

// KeyFiles are the paths of a key pair.
type KeyFiles struct {
	Private string `json:"private_key"`
	Public  string `json:"public_key"`
}

// Keygen writes a new key pair for signing reports, as name.key and name.pub. It never
// replaces a file.
func (a *App) Keygen(name string) (KeyFiles, error) {
	files := KeyFiles{name + ".key", name + ".pub"}
	private, public, err := gate.GenerateKey()
	if err != nil {
		return KeyFiles{}, err
	}
	if err := writeKey(files.Private, private, 0o600); err != nil {
		return KeyFiles{}, err
	}
	if err := writeKey(files.Public, public, 0o644); err != nil {
		return KeyFiles{}, errors.Join(err, os.Remove(files.Private))
	}
	return files, nil
}

func writeKey(path string, content []byte, mode fs.FileMode) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if errors.Is(err, fs.ErrExist) {
		return notice.Errorf(notice.Exists, "%s exists, and a key is never replaced: choose another name", path)
	}
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Close())
}
