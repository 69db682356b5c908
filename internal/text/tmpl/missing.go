package tmpl

import (
	"fmt"
	"regexp"
	"strings"
)

var providesForNil = regexp.MustCompile(`\bnil\b|\?[?.]`)

// Missing returns an error that wraps [ErrMissing] if the expression reads a
// variable with no value. Such a variable is nil, so a mistyped x != "bad"
// would be true. An expression that uses nil, ?? or ?. has provided for that,
// and lacks nothing.
func (e *Expr) Missing(vars Vars) error {
	for _, name := range e.variables {
		if vars[name] != nil { // a column's own name may hold a dot
			continue
		}
		if _, err := lookup(tag{name: name, path: strings.Split(name, ".")}, []any{map[string]any(vars)}); err != nil {
			if providesForNil.MatchString(e.source) {
				return nil
			}
			return fmt.Errorf("%s %w", name, ErrMissing)
		}
	}
	return nil
}
