package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"io/fs"
	"strings"

	"github.com/pressly/goose/v3"

	"github.com/assay-eval/assay/notice"
)

//go:embed migrations/*.sql
var migrationFiles embed.FS

// dialect is the SQL that differs between databases.
type dialect struct {
	goose goose.Dialect
	// begin starts a write transaction.
	begin string
	// ddl fills in the words in braces in a migration.
	ddl *strings.Replacer
}

// goSteps do, after a migration's SQL, what SQL cannot.
var goSteps = map[string]func(context.Context, *sql.Tx) error{"migrations/009_reuse.sql": resplitItems}

const versionTable = "schema_versions"

func migrate(ctx context.Context, b backend) error {
	migrations, err := loadMigrations(b.dialect())
	if err != nil {
		return err
	}
	latest := migrations[len(migrations)-1].Version
	read, write := b.pools()

	// A new database fails this query, and any other fault shows again below.
	var version int64
	_ = read.QueryRowContext(ctx, "SELECT MAX(version_id) FROM "+versionTable).Scan(&version)
	if version == latest {
		return nil
	}
	if version > latest {
		return notice.Errorf(notice.Refused, "the store has format %d and this assay reads up to %d: upgrade assay; nothing was changed", version, latest)
	}

	release, err := b.lock(ctx, "migrate")
	for errors.Is(err, ErrLocked) {
		release, err = b.lock(ctx, "migrate")
	}
	if err != nil {
		return err
	}
	defer release()
	provider, err := goose.NewProvider(b.dialect().goose, write, nil,
		goose.WithGoMigrations(migrations...), goose.WithTableName(versionTable), goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	_, err = provider.Up(ctx)
	return err
}

func loadMigrations(d dialect) ([]*goose.Migration, error) {
	names, err := fs.Glob(migrationFiles, "migrations/*.sql")
	if err != nil {
		return nil, err
	}
	migrations := make([]*goose.Migration, len(names))
	for i, name := range names {
		version, err := goose.NumericComponent(name)
		if err != nil {
			return nil, err
		}
		migrations[i] = goose.NewGoMigration(version, &goose.GoFunc{RunTx: func(ctx context.Context, tx *sql.Tx) error {
			script, err := migrationFiles.ReadFile(name)
			if err == nil {
				_, err = tx.ExecContext(ctx, d.ddl.Replace(string(script)))
			}
			if step := goSteps[name]; err == nil && step != nil {
				err = step(ctx, tx)
			}
			return err
		}}, nil)
	}
	return migrations, nil
}
