package secret

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// This file finds the secrets that no configuration names. A wrong guess would
// change an application's answers, so it asks more of a value than [Expand] does.

const secretWords = `PASSWORD|PASSWD|PASSPHRASE|SECRET|(API|ACCESS|PRIVATE|SECRET|AUTH)_?(KEY|TOKEN)`

var (
	// secretName, like the other names, is matched in upper case.
	secretName = regexp.MustCompile(`(` + secretWords + `|_(KEY|TOKEN|PASS|PWD|PW))_?\d*$`)
	// secretWithin also matches the names of settings, such as PASSWORD_RESET_SUBJECT.
	secretWithin = regexp.MustCompile(secretWords)
	// maybeSecretName is also the name of settings, such as TOKEN_LIMIT and AUTH_MODE.
	maybeSecretName = regexp.MustCompile(`KEY$|TOKEN$|(^|_)(KEYS?|TOKENS?|AUTH|AUTHORIZATION|BEARER|COOKIE|CREDS?|CREDENTIALS?|JWT|PASS|PAT|SAS|SIGNATURE)($|_)`)
	// settingName is that of something about a secret, or of another sort of key or token.
	settingName = regexp.MustCompile(`_(FILE|PATH|DIR|NAME|ID|ARN|HEADER|TYPE|MODE|METHOD|MODEL|PROVIDER|PREFIX|ENV|SOCK|URL|URI|HOST|REGION|VERSION|POLICY|MESSAGE|PROMPT)$|` +
		`(^|_)(SORT|PARTITION|PRIMARY|FOREIGN|CACHE|ROUTING|PROJECT|INPUT|OUTPUT|TEXT|EOS|BOS|PAD|STOP)_(KEY|TOKEN)$`)
	plainValue = regexp.MustCompile(`^(\pL\p{Ll}*([ _-]\pL\p{Ll}*)*|[\p{Lu}_-]+|[0-9.,:-]+[a-z]?|<.*>|\$\{?\w+\}?)$`)
	// lookupKey matches the key of a record or a file, as in MEMORY_KEY=chat_history.
	lookupKey = regexp.MustCompile(`^([a-z]+(_[a-z]+)+|[\w/-]+\.[a-z]{2,7})$`)
	// usualValue matches a switch, or a default that every manual prints.
	usualValue = regexp.MustCompile(`(?i)^(true|false|none|null|empty|test|dummy|example|changeme|password|secret|root|admin|guest|user|pass|postgres|mysql|redis|ollama|your[_-].*)$`)
	// sampleFile matches a .env file that is meant for git, and holds no real value.
	sampleFile = regexp.MustCompile(`(?i)\.(example|sample|template|dist)$`)
)

var (
	// considered holds each NAME=value that has been looked at.
	considered sync.Map

	filing sync.Mutex
	// filed holds the values that .env files give each variable.
	filed = map[string][]string{}
)

// Discover remembers the secrets that an application in dir may load for itself:
// those of the environment, and of the .env files in dir, its folders and above it.
// It sets no variable.
func Discover(dir string) {
	Inherit(os.Environ())
	for _, path := range dotenvFiles(dir) {
		_, _ = ReadFile(path) // what assay cannot read, its children cannot either
	}
}

// noteFiled remembers a value that a .env file gives a variable.
func noteFiled(variable, value string) {
	consider(variable, variable, value)
	filing.Lock()
	defer filing.Unlock()
	if value != "" && !slices.Contains(filed[variable], value) {
		filed[variable] = append(filed[variable], value)
	}
}

func dotenvFiles(dir string) (paths []string) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil
	}
	entries, _ := os.ReadDir(dir) // a folder that cannot be listed is reported by what needs it
	for _, entry := range entries {
		switch name := entry.Name(); {
		case entry.IsDir():
			paths = append(paths, filepath.Join(dir, name, ".env"))
		case (strings.HasPrefix(name, ".env.") || strings.HasSuffix(name, ".env")) && !sampleFile.MatchString(name):
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	for dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
		paths = append(paths, filepath.Join(dir, ".env"))
	}
	return paths
}

// Inherit remembers the secrets among entries of the form NAME=value.
func Inherit(environment []string) {
	for _, entry := range environment {
		if _, done := considered.Load(entry); !done {
			variable, value, _ := strings.Cut(entry, "=")
			consider(variable, variable, strings.TrimSpace(value))
			considered.Store(entry, true)
		}
	}
}

// Learn remembers a variable that an application has set for itself, if it holds a secret.
func Learn(variable, value string) {
	name := variable
	if len(valuesOf(variable)) > 0 {
		name = unnamed // [Restore] would take the name for the other value
	}
	consider(variable, name, strings.TrimSpace(value))
}

// valuesOf returns the distinct values that the environment and .env files give a variable.
func valuesOf(variable string) []string {
	filing.Lock()
	defer filing.Unlock()
	values := slices.Clone(filed[variable])
	if value, err := lookup(variable); err == nil && !slices.Contains(values, value) {
		values = append(values, value)
	}
	return values
}

var variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// consider remembers what is secret in a variable's value, as ${name}.
func consider(variable, name, value string) {
	if !variableName.MatchString(name) {
		name = unnamed
	}
	for _, part := range partsOf(variable, value) {
		add(name, part.value, part.reach)
	}
	upper := strings.ToUpper(variable)
	if len(value) < shortestCredential || strings.Contains(value, "://") {
		return
	}
	switch {
	case isKey(value):
		add(name, value, everywhere)
	case settingName.MatchString(upper):
	case strings.HasSuffix(upper, "_KEY") && !secretWithin.MatchString(upper) && lookupKey.MatchString(value):
	case secretName.MatchString(upper):
		add(name, value, reachOfPassword(value))
	case secretWithin.MatchString(upper) && len(value) >= 8 && isMixed(value) && !strings.ContainsAny(value, " /"):
		add(name, value, everywhere)
	case maybeSecretName.MatchString(upper) && !filepath.IsAbs(value):
		// Such a variable may hold a list of keys.
		for piece := range strings.FieldsFuncSeq(value, func(r rune) bool { return strings.ContainsRune(`,; "`, r) }) {
			if isRandom(piece) {
				add(name, piece, everywhere)
			}
		}
	}
}

// reachOfPassword spares a password that ordinary text and error messages may hold too.
func reachOfPassword(value string) reach {
	if usualValue.MatchString(value) {
		return nowhere
	}
	if len(value) >= 12 || len(value) >= 7 && !plainValue.MatchString(value) {
		return everywhere
	}
	return announced
}
