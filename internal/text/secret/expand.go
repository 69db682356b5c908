// Package secret reads environment variables into configuration, and keeps
// their values out of everything that is stored or shown.
//
// A variable is one of three kinds. A credential is named or placed like one
// (APP_KEY, "Bearer ${K}"). A plain variable is named as something public
// (GIT_SHA, BASE_URL). Any other is private: it is handled as a secret, but a
// change of its value still changes IDs.
package secret

import (
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"github.com/assay-eval/assay/evidence"
)

var reference = regexp.MustCompile(`\$\{([A-Za-z_][A-Za-z0-9_]*)\}`)

// Get returns the value of a variable that holds a credential, without the
// white space round it, and remembers it for [Scrub].
func Get(variable string) (string, error) {
	value, err := lookup(variable)
	if err == nil {
		remember(variable, value, credential)
	}
	return value, err
}

// Expand replaces each ${NAME} with its value, once. It remembers the values
// for [Scrub], except those of plain variables. An unset or empty variable is
// an error. Expand configuration only, never data.
func Expand(text string) (string, error) { return expand(text, plain) }

// ExpandHeader is [Expand] for the value of an HTTP header, where no variable
// counts as plain.
func ExpandHeader(name, text string) (string, error) {
	if NamesCredential(name) {
		return expand(text, credential)
	}
	return expand(text, private)
}

func expand(text string, atLeast kind) (string, error) {
	expanded, err := replace(text, func(variable, before, after string) (string, error) {
		value, err := lookup(variable)
		if err == nil {
			remember(variable, value, max(atLeast, classify(variable, value, before, after)))
		}
		return value, err
	})
	rememberAddress(unnamed, expanded)
	if address, bad := url.Parse(expanded); bad == nil && address.User != nil {
		password, _ := address.User.Password()
		Basic(address.User.Username(), password) // as a request to the address will send it
	}
	return expanded, err
}

// Identity returns the form of text that goes into IDs and manifests. Plain
// variables are resolved. Credentials stay as written and need not be set, so a
// new key keeps old results. A private variable gets a short digest of its
// value, as in ${TENANT#1f2e3d4c}, which shows a change and not the value.
func Identity(text string) (string, error) { return identity(text, plain) }

// HeaderIdentity is [Identity] for the value of an HTTP header, where no
// variable is resolved or needs to be set.
func HeaderIdentity(name, text string) string {
	if NamesCredential(name) {
		return text
	}
	resolved, err := identity(text, private)
	if err != nil {
		return text // no call can be made without the variable, so no result is stored under this form
	}
	return resolved
}

func identity(text string, atLeast kind) (string, error) {
	return replace(text, func(variable, before, after string) (string, error) {
		value, err := lookup(variable)
		switch max(atLeast, classify(variable, value, before, after)) {
		case credential:
			return "${" + variable + "}", nil
		case private:
			return "${" + variable + "#" + evidence.Hash("variable", value).Short()[:8] + "}", err
		default:
			return value, err
		}
	})
}

func replace(text string, with func(variable, before, after string) (string, error)) (string, error) {
	if !strings.Contains(text, "${") {
		return text, nil
	}
	var out strings.Builder
	copied := 0
	for _, at := range reference.FindAllStringSubmatchIndex(text, -1) {
		value, err := with(text[at[2]:at[3]], text[:at[0]], text[at[1]:])
		if err != nil {
			return "", err
		}
		out.WriteString(text[copied:at[0]])
		out.WriteString(value)
		copied = at[1]
	}
	return out.String() + text[copied:], nil
}

// CheckHeader refuses a credential that is written out in a header's value,
// where it would be committed and stored.
func CheckHeader(name, text string) error {
	if NamesCredential(name) && !reference.MatchString(text) {
		return fmt.Errorf("keep the value of %s out of the file: put it in an environment variable and write ${ITS_NAME}", name)
	}
	return nil
}
