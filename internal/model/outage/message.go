package outage

import (
	"cmp"
	"errors"
	"net"
	"net/http"
	"regexp"
	"strconv"
	"strings"
)

var (
	// summary matches how assay words a reply with a failing status.
	summary = regexp.MustCompile(`^HTTP ([45]\d\d)\b`)
	// statusWording matches a number that is said to be a status, or that stands beside its name.
	statusWording = regexp.MustCompile(`(?:\bstatus(?:[ _]?code)?|\bhttp(?: error|/[\d.]+)?|\berror code|\bapi error|\breturned error|\bresponse code|["']code["'])\W{1,4}([45]\d\d)\b|` +
		`\b([45]\d\d)\W{1,3}(?:too many requests|client error|server error|internal server error|service unavailable|bad gateway|unauthorized|` +
		`forbidden|resource_exhausted|unavailable|overloaded|rate limit)`)
	connectionWording = regexp.MustCompile(`\[errno -?\d+\] (connection |network is unreachable|no route to host|name or service|temporary failure in name|nodename nor)|` +
		`\[winerror 100(54|60|61)\]|fetch failed|socket hang up|\bdial tcp\b|connection reset by peer|tls handshake timeout|` +
		`max retries exceeded with url|remote end closed connection|server disconnected|all connection attempts failed|` +
		`peer closed connection|^the reply broke off: |curl: \((5|6|7|18|28|35|52|55|56|92)\)|operation was aborted due to timeout|` +
		`\b(httpx2?|httpcore2?)\.(connect|read|write|pool)(error|timeout)|\bapi(connection|timeout|connectiontimeout)error\b`)
	modelConnectionWording = regexp.MustCompile(`connection error|request timed out|cannot connect to api`)
	// sdkSentence matches all that the providers' SDKs say of a failed connection, as a whole text or value.
	sdkSentence = regexp.MustCompile(`(^|["']|: )(Connection error|Request timed out)\.(\\?["']|\s*$)`)
	// fatalMistake matches the line with which a mistake ends a JavaScript or Go program.
	fatalMistake = regexp.MustCompile(`(?m)^(Uncaught )?(ReferenceError: |TypeError: .* is not a (function|constructor)|panic: runtime error: )`)
	stackLine    = regexp.MustCompile(`(?m)^\s+at .*$`)
)

// OfMessage judges a failure of which only the text is left: a traceback, what a
// process printed as it died, or another tool's record. It knows less than
// [OfException], so it is not for a failure that has been judged from its facts.
func OfMessage(message string) Finding {
	message = strings.TrimSpace(message)
	if match := summary.FindStringSubmatch(message); match != nil {
		status, _ := strconv.Atoi(match[1]) // three digits
		rest := strings.TrimLeft(message[len(match[0]):], ": ")
		return ofReply(status, rest)
	}
	return ofStack(message)
}

// ofStack judges a text that may hold a stack, whose file names and source lines prove nothing.
func ofStack(message string) Finding {
	if raised, ok := readTraceback(message); ok {
		return OfException(raised)
	}
	if fatalMistake.MatchString(message) {
		return Finding{} // whatever outage the program had logged before
	}
	return ofText(stackLine.ReplaceAllString(message, ""), false)
}

// OfReport judges an error that an application reports in place of an answer, in a
// stream or a result. Such a text is known to be about a failure, so plain words count.
func OfReport(report string) Finding {
	found := OfMessage(report)
	if found.Found() || found.Status != 0 {
		return found
	}
	switch text := cluesIn(report); {
	case sdkSentence.MatchString(report):
		return Finding{Kind: NoConnection, Model: true}
	case rateReport.MatchString(string(text)):
		return Finding{Kind: RateLimit, said: text}
	case overloadReport.MatchString(string(text)):
		return Finding{Kind: Unavailable, said: text}
	}
	return found
}

// OfError judges the error of a user's Go code.
func OfError(err error) Finding {
	found := OfMessage(err.Error())
	_, failedOnNetwork := errors.AsType[*net.OpError](err)
	_, unknownHost := errors.AsType[*net.DNSError](err)
	if !found.Found() && (failedOnNetwork || unknownHost) {
		found.Kind = NoConnection
	}
	return found
}

// ofReply judges a reply that may or may not be a provider's.
func ofReply(status int, body string) Finding {
	text := cluesIn(body)
	if kind := text.named(); kind != None && !Refused(status, body) {
		return Finding{Kind: kind, Status: status, Model: true, PerMinute: text.perMinute()}
	}
	if text.mention([]string{`"server_error"`, `"api_error"`}) {
		return OfProvider(status, body)
	}
	return OfApplication(status, body)
}

// ofText judges prose. Model says that it is known to come from a model's SDK.
func ofText(message string, model bool) Finding {
	text := cluesIn(message)
	status := statusIn(text)
	model = model || text.named() != None || modelWording.MatchString(string(text))
	found := Finding{Status: status, Model: model, PerMinute: text.perMinute(), said: text}
	if model {
		found.Kind = providerKind(status, message)
	} else {
		found.Kind = commonKind(status, text)
	}
	if found.Found() || status != 0 {
		return found
	}
	switch prose := string(text); {
	case missingKey.MatchString(prose):
		found.Kind, found.Model = BadKey, true
	case connectionWording.MatchString(prose), connectionCode.MatchString(message), model && modelConnectionWording.MatchString(prose):
		found.Kind = NoConnection
	case model && rateWording.MatchString(prose):
		found.Kind = RateLimit
	case model && overloadWording.MatchString(prose):
		found.Kind = Unavailable
	}
	return found
}

// statusIn returns the status that a text names, or 0. A plain 500 gives way to any
// other, since it is how a service reports the failure of something behind it.
func statusIn(text clues) (status int) {
	for _, match := range statusWording.FindAllStringSubmatch(string(text), -1) {
		status, _ = strconv.Atoi(cmp.Or(match[1], match[2])) // three digits
		if status != http.StatusInternalServerError {
			break
		}
	}
	return status
}
