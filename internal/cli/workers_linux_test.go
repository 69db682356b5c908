package cli_test

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/store"
)

// TestScriptOnWorkers is TestScriptOnPostgres with a worker making the calls.
func TestScriptOnWorkers(t *testing.T) {
	if os.Getenv("ASSAY_TEST_FULL") == "" {
		t.Skip("slow: set ASSAY_TEST_FULL=1")
	}
	testenv.Postgres(t)
	params := postgresParams(t)
	setup := params.Setup
	params.Setup = func(env *testscript.Env) error {
		env.Setenv("STAND_IN_WORKER", "1")
		return setup(env)
	}
	testscript.Run(t, params)
}

// Each evaluation under test gets a worker, which ends with it.
func init() {
	if os.Getenv("STAND_IN_WORKER") == "" || len(os.Args) < 2 {
		return
	}
	if !slices.Contains([]string{"eval", "run", "judge"}, os.Args[1]) || slices.Contains(os.Args, "--concurrency") {
		return
	}
	os.Args = append(os.Args, "--distributed")
	open := app.OpenStore
	app.OpenStore = func(ctx context.Context, at store.Location) (*store.Store, error) {
		worker := exec.Command("assay", "worker", "--dir", at.Dir, "--takeover", "3s")
		worker.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGTERM}
		if err := worker.Start(); err != nil {
			return nil, err
		}
		return open(ctx, at)
	}
}
