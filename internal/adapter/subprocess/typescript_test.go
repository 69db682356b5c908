package subprocess_test

import (
	"testing"

	"github.com/assay-eval/assay/internal/adapter/subprocess"
	"github.com/assay-eval/assay/internal/dev/testenv"
)

func TestTypeScriptThatNodeCannotRunAsksForTsx(t *testing.T) {
	// No version of Node finds a module without its extension.
	dir := testenv.WriteFiles(t, t.TempDir(), map[string]string{
		"a.ts":    `import { g } from "./help"; export const f = (x: string) => g(x);`,
		"help.ts": `export const g = (x: string): string => x;`,
	})
	expect(t, open(t, subprocess.Spec{JavaScript: "a.ts:f"}, dir, 1), "", "fatal", "npm install --save-dev tsx")
}
