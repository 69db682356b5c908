package evidence

import (
	"maps"
	"slices"
)

// LoadedCode is the project's files that a function loaded as modules. They are
// known only once it has run, so no ID covers them.
type LoadedCode struct {
	Function ID `json:"function"`
	// Generation numbers the states of these files that the store has seen, from 0.
	Generation int `json:"generation,omitzero"`
	// Files has the digest of each, by its path from the project folder. The digest
	// is zero for a file that was looked for and not found.
	Files map[string]ID `json:"files,omitempty"`
}

// DifferingFile names a file that was loaded with one content in a and with another
// in b, or returns "".
func DifferingFile(a, b []LoadedCode) string {
	for _, ours := range a {
		for _, path := range slices.Sorted(maps.Keys(ours.Files)) {
			for _, theirs := range b {
				if digest, loaded := theirs.Files[path]; loaded && digest != ours.Files[path] {
					return path
				}
			}
		}
	}
	return ""
}

// Redone counts what a run holds in place of results that someone asked to have
// made again, whichever run did so.
type Redone struct {
	// Executions counts those that took the place of a failure of the application, and
	// Failures the failures that they replaced: more, if some were run several times.
	Executions int `json:"executions,omitzero"`
	Failures   int `json:"failures,omitzero"`
	// Verdicts counts those that took the place of an unreadable one.
	Verdicts int `json:"verdicts,omitzero"`
}

// IsZero reports whether nothing was redone.
func (r Redone) IsZero() bool { return r == Redone{} }

// InstrumentCode returns what the functions of all the run's judges and metrics loaded.
func (m Manifest) InstrumentCode() (code []LoadedCode) {
	for _, criterion := range m.Criteria {
		code = append(code, criterion.Code...)
	}
	for _, metric := range m.Metrics {
		code = append(code, metric.Code...)
	}
	return code
}
