package secret

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/text/disk"
)

var (
	// dotenvLine matches NAME=value, with the value in either sort of quotes or none.
	dotenvLine = regexp.MustCompile(`(?m)^[ \t]*(?:export[ \t]+)?([A-Za-z_]\w*)[ \t]*=(?:[ \t]*"((?:\\.|[^"\\])*)"|[ \t]*'([^']*)'|(.*?)(?:[ \t]+#.*)?$)`)
	unescape   = strings.NewReplacer(`\n`, "\n", `\"`, `"`, `\\`, `\`)
	// dotenvReference matches ${NAME} and ${NAME:-default}.
	dotenvReference = regexp.MustCompile(`\$\{([A-Za-z_]\w*)(:-[^}]*)?\}`)
)

// Variables holds values by the names of their variables.
type Variables map[string]string

// ReadFile reads a .env file, and remembers the secrets in it. The last line for a
// variable counts. Outside single quotes, ${NAME} stands for a variable of the
// environment or of an earlier line, and is left as it is if there is none.
func ReadFile(path string) (Variables, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	// Reading a pipe, which some password managers put there, could wait for ever.
	if !info.Mode().IsRegular() {
		return nil, &fs.PathError{Op: "read", Path: path, Err: errors.New("not an ordinary file")}
	}
	text, err := disk.ReadText(path)
	if err != nil {
		return nil, err
	}
	text = strings.ReplaceAll(text, "\r", "\n")
	variables := Variables{}
	for _, line := range dotenvLine.FindAllStringSubmatch(text, -1) {
		variable, written := line[1], unescape.Replace(line[2])+strings.TrimSpace(line[4])
		variables[variable] = variables.interpolate(written) + line[3]
		noteFiled(variable, strings.TrimSpace(variables[variable]))
	}
	return variables, nil
}

func (v Variables) interpolate(text string) string {
	// References can double a value on each line. No system passes on a longer variable.
	const longest = 1 << 17
	room := longest
	return dotenvReference.ReplaceAllStringFunc(text, func(found string) string {
		match := dotenvReference.FindStringSubmatch(found)
		value, known := v.lookup(match[1])
		if fallback, has := strings.CutPrefix(match[2], ":-"); has && value == "" {
			return fallback
		}
		if !known || len(value) > room {
			return found
		}
		room -= len(value)
		return value
	})
}

// lookup prefers the environment, which a file never overrides.
func (v Variables) lookup(variable string) (value string, known bool) {
	value, known = os.LookupEnv(variable)
	if !known {
		value, known = v[variable]
	}
	return value, known
}

// Environ returns an entry NAME=value for each variable, with the environment's
// value where it has one.
func (v Variables) Environ() []string {
	var entries []string
	for _, variable := range slices.Sorted(maps.Keys(v)) {
		value, _ := v.lookup(variable)
		entries = append(entries, variable+"="+value)
	}
	return entries
}

// Identity covers the values that [Variables.Environ] gives, except keys and
// passwords, so that a new key keeps old results. It is zero for nil.
func (v Variables) Identity() evidence.ID {
	if v == nil {
		return evidence.ID{}
	}
	settings := map[string]string{}
	for variable := range v {
		value, _ := v.lookup(variable)
		upper := strings.ToUpper(variable)
		isSetting := settingName.MatchString(upper) || !secretWithin.MatchString(upper) && lookupKey.MatchString(value)
		if isKey(value) || secretName.MatchString(upper) && !isSetting {
			continue
		}
		for _, part := range partsOf(variable, value) {
			if part.reach == everywhere || part.reach == announced {
				value = strings.ReplaceAll(value, part.value, "")
			}
		}
		settings[variable] = value
	}
	return evidence.Hash("variables", settings)
}

// projectFiles holds the [Variables] of the .env of each project that has been opened, by its folder.
var projectFiles sync.Map

// UseProject has the .env file in a project's folder fill the variables that are
// not set, for [Getenv], [Get] and [Expand]. The environment is left as it is, so no
// child process gets them.
func UseProject(dir string) {
	variables, _ := ReadFile(filepath.Join(dir, ".env")) // without it, whatever needs a variable says so
	projectFiles.Store(dir, variables)
}

// Getenv returns a variable of the environment or else of the project's .env, or "".
func Getenv(variable string) string {
	value, _ := lookup(variable)
	return value
}

func lookup(variable string) (string, error) {
	value, isSet := os.LookupEnv(variable)
	if !isSet {
		values := projectValues(variable)
		if len(values) > 1 {
			return "", fmt.Errorf("the .env files of the open projects differ on %s: give each project's variable its own name", variable)
		}
		value = strings.Join(values, "")
	}
	value = strings.TrimSpace(value)
	if value == "" {
		return "", fmt.Errorf("the environment variable %s is not set: run `export %[1]s=...` first, or put it in the project's .env", variable)
	}
	return value, nil
}

func projectValues(variable string) (values []string) {
	for _, variables := range projectFiles.Range {
		if value := variables.(Variables)[variable]; value != "" && !slices.Contains(values, value) {
			values = append(values, value)
		}
	}
	return values
}
