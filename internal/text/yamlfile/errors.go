package yamlfile

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"

	"github.com/assay-eval/assay/notice"
)

// Error is a fault at a place in a file. Any part of the place may be unknown.
type Error struct {
	File string
	Line int
	// Path holds the keys, and the list positions from 0, that lead to the value.
	Path []string
	Err  error
}

// Error returns "file:line: key.path: what is wrong".
func (e *Error) Error() string {
	var parts []string
	switch {
	case e.File != "" && e.Line > 0:
		parts = append(parts, fmt.Sprintf("%s:%d", e.File, e.Line))
	case e.File != "":
		parts = append(parts, e.File)
	case e.Line > 0:
		parts = append(parts, fmt.Sprintf("line %d", e.Line))
	}
	if len(e.Path) > 0 {
		parts = append(parts, e.Key())
	}
	return strings.Join(append(parts, e.Err.Error()), ": ")
}

// ErrorCode makes the error a [notice.Coded].
func (*Error) ErrorCode() notice.Code { return notice.InvalidFile }

// Key returns the path as people write it, such as judge.all[0].regex.
func (e *Error) Key() string {
	var key strings.Builder
	for i, step := range e.Path {
		if step == "" || strings.ContainsFunc(step, unicode.IsControl) {
			step = strconv.Quote(step)
		}
		if _, err := strconv.ParseUint(step, 10, 32); err == nil {
			step = "[" + step + "]"
		} else if i > 0 {
			key.WriteByte('.')
		}
		key.WriteString(step)
	}
	return key.String()
}

// Unwrap returns what is wrong, without the place.
func (e *Error) Unwrap() error { return e.Err }

// At says that err, or each error that it joins, is about the value at path.
// Calls nest, the outermost giving the first keys. A nil err stays nil.
func At(err error, path ...string) error {
	return mapFaults(err, func(fault *Error) {
		if fault.File == "" {
			fault.Path = slices.Concat(path, fault.Path)
		}
	})
}

// Faults returns a copy of each error that err joins, with its place if it has one.
func Faults(err error) []*Error {
	switch err := err.(type) { //nolint:errorlint // A wrapper's own words must be kept, so only the outermost error is opened.
	case nil:
		return nil
	case *Error:
		return []*Error{new(*err)}
	case interface {
		error
		Unwrap() []error
	}:
		// fmt.Errorf with several %w has this method too, and words of its own.
		if joined := errors.Join(err.Unwrap()...); joined != nil && joined.Error() == err.Error() {
			var faults []*Error
			for _, each := range err.Unwrap() {
				faults = append(faults, Faults(each)...)
			}
			return faults
		}
	}
	return []*Error{{Err: err}}
}

func mapFaults(err error, change func(*Error)) error {
	var changed []error
	for _, fault := range Faults(err) {
		change(fault)
		changed = append(changed, fault)
	}
	if len(changed) == 1 {
		return changed[0]
	}
	return errors.Join(changed...)
}

// Nearest returns ` (did you mean "x"?)` for the known name that name is most
// likely a slip for, or "" if none is close.
func Nearest(name string, known []string) string {
	const longestName = 100
	if name == "" || len(name) > longestName {
		return ""
	}
	typed := strings.ToLower(name)
	best, least := "", 0
	for _, candidate := range known {
		lower := strings.ToLower(candidate)
		distance := levenshtein.ComputeDistance(typed, lower)
		allowed := max(1, (max(len(typed), len(lower))+1)/3)
		shortened := min(len(typed), len(lower)) >= 3 && (strings.HasPrefix(lower, typed) || strings.HasPrefix(typed, lower))
		swapped := distance == 2 && sortedLetters(typed) == sortedLetters(lower)
		if (distance <= allowed || shortened || swapped) && (best == "" || distance < least) {
			best, least = candidate, distance
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf(" (did you mean %q?)", best)
}

func sortedLetters(word string) string { return string(slices.Sorted(slices.Values([]rune(word)))) }

// Choices is [Nearest], but lists the known names when none is close.
func Choices(name string, known []string) string {
	if nearest := Nearest(name, known); nearest != "" || len(known) == 0 {
		return nearest
	}
	return " (choose from " + strings.Join(known, ", ") + ")"
}

// OneOf reports a word that is not among those allowed, and suggests the nearest.
func OneOf[T ~string](word T, allowed ...T) error {
	if slices.Contains(allowed, word) {
		return nil
	}
	names := make([]string, len(allowed))
	for i, name := range allowed {
		names[i] = string(name)
	}
	return fmt.Errorf("%q is not one of %s%s", word, strings.Join(names, ", "), Nearest(string(word), names))
}

// Required reports a value that is blank. The advice, if any, says what to write.
func Required(value, advice string, path ...string) error {
	switch {
	case strings.TrimSpace(value) != "":
		return nil
	case advice == "":
		return At(errors.New("this is required"), path...)
	default:
		return At(errors.New("this is required: "+advice), path...)
	}
}

// Known reports a name that is not among those known for a noun, such as "dataset".
func Known(noun, name string, known []string) error {
	if slices.Contains(known, name) {
		return nil
	}
	return fmt.Errorf("there is no %s named %q%s", noun, name, Choices(name, known))
}
