package cli_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/store"
)

// TestScriptOnPostgres runs every script again, with each project's evidence in
// a schema of its own.
func TestScriptOnPostgres(t *testing.T) {
	testenv.Postgres(t)
	testscript.Run(t, postgresParams(t))
}

func postgresParams(t *testing.T) testscript.Params {
	testenv.Unix(t, "symbolic links for every user")
	params := scriptParams(t)
	setup := params.Setup
	params.Condition = storeIs("postgres")
	params.Setup = func(env *testscript.Env) error {
		url, project := testenv.Postgres(env.T().(testing.TB))
		env.Setenv("STAND_IN_URL", url)
		env.Setenv("STAND_IN_PREFIX", project)
		return setup(env)
	}
	return params
}

func storeIs(kind string) func(string) (bool, error) {
	return func(condition string) (bool, error) {
		if condition != "sqlite" && condition != "postgres" {
			return false, fmt.Errorf("unknown condition %q", condition)
		}
		return condition == kind, nil
	}
}

// In the command under test, a schema stands in for the SQLite file. Its name is
// kept where the file would be, so a script can still make, move and remove stores.
func init() {
	url := os.Getenv("STAND_IN_URL")
	if url == "" {
		return
	}
	app.OpenStore = func(ctx context.Context, at store.Location) (_ *store.Store, err error) {
		if at.URL == "" {
			at.URL = url
			if at.Project, err = standIn(filepath.Join(at.Dir, store.Folder)); err != nil {
				return nil, err
			}
		}
		return store.Open(ctx, at)
	}
}

func standIn(folder string) (project string, err error) {
	if err := os.MkdirAll(folder, 0o750); err != nil {
		return "", err
	}
	if err := os.WriteFile(filepath.Join(folder, ".gitignore"), []byte("*\n"), 0o600); err != nil {
		return "", err
	}
	// Of several commands that start at once, only the first can make the link.
	link := filepath.Join(folder, "schema")
	_ = os.Symlink(os.Getenv("STAND_IN_PREFIX")+strings.ToLower(rand.Text()[:8]), link)
	return os.Readlink(link)
}
