package secret

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// part is a credential within a longer value.
type part struct {
	value string
	reach reach
}

var (
	// addressParts matches a URL's user, password, host and path. It takes what
	// net/url refuses, such as a password that was not escaped.
	addressParts = regexp.MustCompile(`://(?:([^\s:/@]*)(?::([^\s]*))?@)?([^\s/?#@]*)([^\s?#]*)`)
	// assignment matches a credential in a query or a connection string.
	assignment = regexp.MustCompile(`(?i)(?:^|[?&; ])([\w-]*(?:key|token|secret|password|pwd|auth|sig|signature)|code)=([^&;\s]+)`)
	// hook matches the address, or its variable, of a service that takes the path as the key.
	hook = regexp.MustCompile(`(?i)hook|secret|token|/bot\d+:`)
	uuid = regexp.MustCompile(`(?i)^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)
)

// partsOf returns the credentials inside a variable's value, which may be echoed
// alone: the token of "Bearer token", and the passwords, keys and tokens of a URL
// or a connection string.
func partsOf(variable, value string) (parts []part) {
	found := func(text string, r reach) {
		parts = append(parts, part{text, r})
		if decoded, err := url.PathUnescape(text); err == nil && decoded != text {
			parts = append(parts, part{decoded, r})
		}
	}
	if lead, token, ok := strings.Cut(value, " "); ok && credentialLead.MatchString(lead+" ") && !plainValue.MatchString(token) {
		found(token, reachOfPassword(token))
	}
	for _, match := range assignment.FindAllStringSubmatch(value, -1) {
		// Such names are also those of settings, as in ?code=en_US and auth=oauth2.
		if secretName.MatchString("_"+strings.ToUpper(match[1])) || isRandom(match[2]) {
			found(match[2], reachOfPassword(match[2]))
		}
	}
	match := addressParts.FindStringSubmatch(value)
	if match == nil {
		return parts
	}
	user, password, path := match[1], match[2], match[4]
	if port, _, cut := strings.Cut(password, "/"); cut && strings.Trim(port, "0123456789") == "" {
		return parts // the @ is in the path
	}
	if password != "" {
		found(password, reachOfPassword(password))
	}
	if isRandom(user) {
		found(user, everywhere)
	}
	isHook := hook.MatchString(variable + " " + match[3] + path)
	for _, token := range pathTokens(path, isHook) {
		if isHook {
			found(token, everywhere)
		} else {
			found(token, inMessages) // it may be the public ID of a page or an agent
		}
	}
	return parts
}

// pathTokens returns the segments of a path that look made by a machine.
func pathTokens(path string, isHook bool) (tokens []string) {
	segments := strings.Split(path, "/")
	for i, segment := range segments {
		isModel := i > 0 && slices.Contains([]string{"deployments", "models"}, segments[i-1])
		isLast := i == len(segments)-1
		switch {
		case isModel || strings.ContainsAny(segment, "{}"):
		case isRandom(segment), isHook && isLast && len(segment) >= 12 && !plainValue.MatchString(segment):
			tokens = append(tokens, segment)
		}
	}
	return tokens
}

// isRandom reports whether a text looks like a generated token, and not like a
// word, a version or the name of a model.
func isRandom(text string) bool {
	mixedCase := text != strings.ToLower(text) && text != strings.ToUpper(text)
	if uuid.MatchString(text) {
		return true
	}
	return slices.ContainsFunc(alphanumerics.FindAllString(text, -1), func(run string) bool {
		return isMixed(run) && (len(run) >= 16 || mixedCase && (len(run) >= 12 || len(run) >= 8 && len(text) >= 24))
	})
}

// rememberAddress remembers the tokens in the path of an address that assay is to
// call. Since the service is the one being evaluated, it may well echo them.
func rememberAddress(name, address string) {
	match := addressParts.FindStringSubmatch(address)
	if match == nil {
		return
	}
	isHook := hook.MatchString(name + " " + match[3] + match[4])
	for _, token := range pathTokens(match[4], isHook) {
		if isID := strings.Trim(token, "0123456789abcdef-") == ""; isID && !isHook {
			add(name, token, inMessages)
		} else {
			add(name, token, everywhere)
		}
	}
}

var commandOption = regexp.MustCompile(`(?i)(--?[\w-]*(?:key|token|secret|password)[= ])(\S+)`)

// Shown returns an address, a command or a version as it may be stored and shown:
// without passwords, keys, or what may be a token in a URL's path. It depends on
// nothing but the text.
func Shown(text string) string {
	text = addressParts.ReplaceAllStringFunc(text, func(address string) string {
		match := addressParts.FindStringSubmatch(address)
		for _, token := range pathTokens(match[4], hook.MatchString(match[3]+match[4])) {
			address = strings.ReplaceAll(address, "/"+token, "/"+placeholder(unnamed))
		}
		return address
	})
	text = replaceGroup(commandOption, text, isRandom)
	return scrubMessageShapes(text)
}
