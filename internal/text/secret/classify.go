package secret

import (
	"regexp"
	"strings"
)

// kind orders variables by how carefully they are handled.
type kind int

const (
	plain kind = iota
	private
	credential
)

var (
	credentialName = regexp.MustCompile(`(?i)(key|token|secret|passw|passphrase|credential|cookie|bearer|signature|webhook|authoriz)|(^|[_-])(auth|pass|pwd|pw|pat|jwt|sas|sig|dsn|creds?)($|[_-])`)
	plainName      = regexp.MustCompile(`(?i)(^|_)(sha|commit|rev|revision|version|tag|branch|ref|build|release|url|uri|base|endpoint|host|hostname|port|region|model|deployment|env|environment|stage|lang|language|locale)$`)
	// credentialLead matches the text before a credential: "Bearer " or "?api_key=".
	credentialLead = regexp.MustCompile(`(?i)((bearer|basic|token) +|(key|token|secret|password|auth|sig|signature|code)"? *[=:] *"?)$`)
	inAuthority    = regexp.MustCompile(`://[^/]*$`)
	beforeHost     = regexp.MustCompile(`^[^/]*@`)
	// wordOrNumber matches what people set where a server wants a key and checks none.
	wordOrNumber = regexp.MustCompile(`^(\pL\p{Ll}*([ _-]\pL\p{Ll}*)*|[\p{Lu}_-]+|[0-9.:-]+)$`)
)

// NamesCredential reports whether a variable, a header or a parameter is named as a credential is.
func NamesCredential(name string) bool { return credentialName.MatchString(name) }

// classify depends on nothing but its arguments, so that IDs do not depend on
// what the process expanded earlier.
func classify(variable, value, before, after string) kind {
	inUserinfo := inAuthority.MatchString(before) && beforeHost.MatchString(after)
	switch {
	case NamesCredential(variable), credentialLead.MatchString(before), inUserinfo:
		return credential
	case plainName.MatchString(variable) && !strings.ContainsAny(value, "@?"):
		// An address with a user or a query may carry a credential of its own.
		return plain
	default:
		return private
	}
}

// distinctive reports whether a value is unlikely to occur in ordinary text, so
// that replacing it there cannot mangle an application's output.
func distinctive(value string, k kind) bool {
	if k == credential {
		return len(value) >= 9 || len(value) >= 6 && !wordOrNumber.MatchString(value)
	}
	return len(value) >= 16 || len(value) >= 8 && isMixed(value)
}

func isMixed(value string) bool {
	return strings.ContainsAny(value, "0123456789") && strings.Trim(value, "0123456789.-:") != ""
}
