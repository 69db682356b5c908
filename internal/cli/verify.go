package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/gate"
	"github.com/assay-eval/assay/internal/contract"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/view"
)

func (a *program) verifyCommand() *cobra.Command {
	var digest, keyPath string
	cmd := &cobra.Command{
		Use:   "verify REPORT",
		Short: "Recompute a gate's report, with no project or database",
		Long: `Recompute all that a report claims, from the rows up if it is a bundle.

That shows that the file is consistent. To know that it is also the one you were
promised, give the digest or the public key that you trust.

Exits 0 if the report is true, whatever its decision, and 1 if it is not.`,
		Example: `  assay verify report.json
  assay verify report.json --key release.pub`,
		Args: takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			v, err := a.verify(cmd.Context(), args[0], digest, keyPath)
			if err == nil {
				err = a.printPage(v, func(p *view.Page) { view.Verification(p, v) })
			}
			if err == nil && !v.Verified {
				return errNegative
			}
			return err
		},
	}
	cmd.Flags().StringVar(&digest, "digest", "", "the digest that the report must have, as gate printed it")
	cmd.Flags().StringVar(&keyPath, "key", "", "the public key that must have signed it")
	// An unset variable in a script must not turn a check off.
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		if cmd.Flags().Changed("digest") && digest == "" || cmd.Flags().Changed("key") && keyPath == "" {
			return errors.New("--digest or --key is empty: give it a value, or leave it out")
		}
		return nil
	}
	a.addJSONFlag(cmd)
	return cmd
}

func (a *program) verify(ctx context.Context, path, digest, keyPath string) (_ *contract.Verification, err error) {
	var (
		expected evidence.ID
		key      []byte
	)
	if digest != "" {
		if expected, err = evidence.ParseID("sha256:" + strings.TrimPrefix(digest, "sha256:")); err != nil || expected.IsZero() {
			return nil, fmt.Errorf("--digest %q is not a report's digest: write sha256: and its 64 hex digits", digest)
		}
	}
	if keyPath != "" {
		if key, err = os.ReadFile(keyPath); err != nil {
			return nil, fmt.Errorf("--key: %w", err)
		}
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	v, err := contract.Verify(file, expected, key)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	// A project is not needed, but one with a store at hand knows what it has forgotten.
	if _, absent := os.Stat(filepath.Join(a.dir, store.Folder)); v.Verified && absent == nil {
		if st, unusable := a.store(ctx); unusable == nil {
			return v, v.FindDeleted(ctx, st.Store)
		}
	}
	return v, nil
}

func (a *program) keygenCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "keygen NAME",
		Short: "Make a key pair for signing reports",
		Long: `Write a new Ed25519 private key to NAME.key and its public key to NAME.pub, as PEM.
Keep the first secret and out of git. An existing file is never replaced.`,
		Example: "  assay keygen release",
		Args:    takes(1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			paths := struct {
				Private string `json:"private_key"`
				Public  string `json:"public_key"`
			}{args[0] + ".key", args[0] + ".pub"}
			private, public, err := gate.GenerateKey()
			if err == nil {
				err = writeNew(paths.Private, private, 0o600)
			}
			if err != nil {
				return err
			}
			if err := writeNew(paths.Public, public, 0o644); err != nil {
				return errors.Join(err, os.Remove(paths.Private))
			}
			return a.printPage(paths, func(p *view.Page) {
				p.Text(view.Plain, "Keep %s secret and out of git: gate --sign takes it.", paths.Private)
				p.Text(view.Plain, "Give %s to whoever checks reports: verify --key takes it.", paths.Public)
			})
		},
	}
	a.addJSONFlag(cmd)
	return cmd
}

func writeNew(path string, content []byte, mode fs.FileMode) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists, and a key is never replaced: choose another name", path)
	}
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Close())
}
