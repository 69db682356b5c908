package cli_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/assay-eval/assay/internal/dev/testenv"
)

// TestPythonPackage runs the tests in python/tests against this build of the command.
func TestPythonPackage(t *testing.T) {
	t.Parallel()
	testenv.Unix(t, "the signals that these tests send")
	python, source := testenv.Program(t, "python3"), filepath.Join(testenv.Root(t), "python")
	const findNeeded = `import importlib.util, sys
sys.exit(not all(map(importlib.util.find_spec, ["httpx", "ipykernel", "nbclient", "pandas", "xdist"])))`
	if err := exec.CommandContext(t.Context(), python, "-c", findNeeded).Run(); err != nil {
		testenv.Missing(t, "python3 lacks the packages in python/tests/requirements.txt")
	}
	pytest := exec.CommandContext(t.Context(), python, "-m", "pytest", "--quiet", "-p", "no:cacheprovider", filepath.Join(source, "tests"))
	pytest.Env = append(os.Environ(), "PYTHONPATH="+source, "ASSAY_BINARY="+testenv.Program(t, "assay"))
	if output, err := pytest.CombinedOutput(); err != nil {
		t.Fatalf("pytest: %v\n%s", err, output)
	}
}
