package app_test

import (
	"os"
	"runtime"
	"testing"

	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/dev/testenv"
)

func TestUIKeyLastsWhileItIsPrivate(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("files have no modes")
	}
	dir := testenv.WriteFiles(t, t.TempDir(), map[string]string{"assay.yaml": "datasets: {}\n"})
	read := func() app.UIKey {
		key := testenv.Must(app.New(app.Options{Dir: dir}).UIKey())
		if mode := testenv.Must(os.Stat(key.Path)).Mode().Perm(); mode != 0o600 {
			t.Errorf("the key's file has mode %o", mode)
		}
		return key
	}
	first := read()
	if read() != first {
		t.Error("a restart changed the key")
	}
	testenv.Check(t, os.Chmod(first.Path, 0o644))
	if read() == first {
		t.Error("a key that others could read was kept")
	}
}
