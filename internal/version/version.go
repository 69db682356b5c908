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
