package project

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// entryKey names an entry of a section, such as the arm v1.
type entryKey struct{ section, name string }

// origin is where an entry was written.
type origin struct {
	doc  *yamlfile.Document
	path []string
	// chosen holds, for an arm of a matrix, the position of its value for each key.
	chosen Named[int]
}

func (p *Project) originOf(key entryKey) origin {
	if known, ok := p.origins[key]; ok {
		return known
	}
	return origin{doc: p.main, path: []string{key.section, key.name}}
}

// pathTo returns the path in the document of a path within the entry.
func (o origin) pathTo(within []string) []string {
	for _, axis := range o.chosen {
		if keys := strings.Split(axis.Name, "."); len(within) >= len(keys) && slices.Equal(within[:len(keys)], keys) {
			return slices.Concat(o.path, []string{"matrix", axis.Name, strconv.Itoa(axis.Spec)}, within[len(keys):])
		}
	}
	return slices.Concat(o.path, within)
}

// Locate gives a file and line to an error made with [yamlfile.At], whose path
// starts with a section and a name, as in At(err, "arms", "v1", "prompt"). It
// knows the entries that have their own file or came from a matrix, and reports
// once a fault that several of them share. An error with no path is left alone.
func (p *Project) Locate(err error) error {
	var located []error
	seen := map[string]bool{}
	for _, fault := range yamlfile.Faults(err) {
		var placed error = fault
		if fault.File == "" && len(fault.Path) > 0 {
			doc := p.main
			if len(fault.Path) >= 2 {
				from := p.originOf(entryKey{fault.Path[0], fault.Path[1]})
				doc, fault.Path = from.doc, from.pathTo(fault.Path[2:])
			}
			if doc != nil {
				placed = doc.Locate(fault)
			}
		}
		if message := placed.Error(); !seen[message] {
			seen[message] = true
			located = append(located, placed)
		}
	}
	return errors.Join(located...)
}
