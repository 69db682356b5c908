// Package version says which build of assay this is.
package version

import "runtime/debug"

// release is set by the release build, with -ldflags -X.
var release string

const module = "github.com/assay-eval/assay"

// String returns the release, else the module's version, else "devel".
func String() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append(info.Deps, &info.Main) {
			if m.Path == module && m.Version != "" && m.Version != "(devel)" {
				return m.Version
			}
		}
	}
	return "devel"
}

// rules counts the changes to how files are read and how traces are graded.
// Raise it with any change that gives another result for the same project.
const rules = "3"

// Rules identifies the code behind a result that is free to compute again. Builds
// from source all have one version, so the version alone cannot.
func Rules() string { return String() + " rules " + rules }
