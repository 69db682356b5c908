package testenv

import (
	"context"
	"crypto/rand"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
)

// Postgres returns the URL in $ASSAY_TEST_POSTGRES, and a project name that no
// other test has. When the test ends, every project whose name begins with that
// one is dropped.
func Postgres(tb testing.TB) (url, project string) {
	tb.Helper()
	url = os.Getenv("ASSAY_TEST_POSTGRES")
	if url == "" {
		Missing(tb, "no PostgreSQL: export ASSAY_TEST_POSTGRES=$(.ci/postgres)")
	}
	project = "t" + strings.ToLower(rand.Text()[:10])
	tb.Cleanup(func() {
		if err := dropSchemas(url, "assay_"+project); err != nil {
			tb.Error(err)
		}
	})
	return url, project
}

func dropSchemas(url, prefix string) error {
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	rows, _ := conn.Query(ctx, `SELECT nspname::text FROM pg_namespace WHERE starts_with(nspname, $1)`, prefix)
	schemas, err := pgx.CollectRows(rows, pgx.RowTo[string])
	for i := 0; err == nil && i < len(schemas); i++ {
		_, err = conn.Exec(ctx, "DROP SCHEMA "+pgx.Identifier{schemas[i]}.Sanitize()+" CASCADE")
	}
	return err
}

// OwnPostgres starts a server for this test alone. Crash ends it without
// warning and starts it again.
func OwnPostgres(tb testing.TB) (url string, crash func()) {
	tb.Helper()
	Postgres(tb) // the sign that this machine may run one
	script := func(args ...string) string {
		var problems strings.Builder
		cmd := exec.Command(filepath.Join(Root(tb), ".ci", "postgres"), args...)
		cmd.Stderr = &problems
		out, err := cmd.Output()
		if err != nil {
			tb.Fatalf("%v: %s", err, &problems)
		}
		return strings.TrimSpace(string(out))
	}
	url = script()
	tb.Cleanup(func() { script("stop", url) })
	return url, func() { script("restart", url) }
}
