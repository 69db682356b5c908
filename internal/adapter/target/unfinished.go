package target

import (
	"regexp"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model/outage"
	"github.com/assay-eval/assay/internal/text/secret"
)

// unawaited matches what Python and JavaScript print for an answer that is still to come.
var unawaited = regexp.MustCompile(`^\s*(<((coroutine|generator|async_generator) object \S+|[\w.]*Stream object) at 0x[0-9a-fA-F]+>|` +
	`\[object (Promise|Generator|AsyncGenerator|ReadableStream|Response)\]|Promise \{ <pending> \})\s*$`)

// unfinished returns the application's failure if what it gave is only half an answer.
func (a answer) unfinished() error {
	switch {
	case isSet(a.Error.Any()):
		message := secret.ScrubMessage(a.Error.String())
		if a.Error.Any() == true {
			message = "the application reported an error"
		}
		return outage.OfReport(message).Mark(&evidence.Failure{Status: evidence.Crashed, Message: message})
	case unawaited.MatchString(a.Output.String()):
		return &evidence.Failure{Status: evidence.Crashed, Message: "the answer is the name of a promise or a stream: await it, or read it to its end"}
	}
	return nil
}

// isSet reports whether a decoded value is more than null, false, zero or empty.
func isSet(decoded any) bool {
	return !slices.Contains([]string{"", "false", "0", "[]", "{}"}, valueOf(decoded).String())
}

// reportKeys are what the report of a failure holds besides its error.
var reportKeys = []string{
	"answer", "response", "result", "reply", "content", "text", "data", "message", "detail", "details", "code", "type", "status",
	"status_code", "statusCode", "ok", "success", "traceback", "stack", "request_id", "requestId", "usage", "model", "state",
}

// errorInPlaceOfAnswer returns an object that would otherwise be the output, if it
// reports a failure. In one with data of its own, as {line: 3, error: "a typo"}, the
// error is part of the answer.
func errorInPlaceOfAnswer(result evidence.Value) evidence.Value {
	if result.IsText() {
		return evidence.Value{}
	}
	members, _ := result.Any().(map[string]any)
	// A list of errors may well be what was asked for, as from a validator.
	if !isSet(members["error"]) && (!isSet(members["errors"]) || !reportsOutage(members)) {
		return evidence.Value{}
	}
	for key, member := range members {
		if key != "error" && key != "errors" && isSet(member) && !slices.Contains(reportKeys, key) {
			return evidence.Value{}
		}
	}
	return errorOf(members)
}

// reportsOutage reports whether an object's errors, message or status tell of an outage.
func reportsOutage(members map[string]any) bool {
	return outage.OfReport(errorOf(members).String()).Found()
}

// errorOf returns the error that an object reports, with the status and message
// beside it but without any answer, whose words must not be taken for the error's.
func errorOf(members map[string]any) evidence.Value {
	report := map[string]any{}
	for _, key := range []string{"error", "errors", "errorText", "message", "detail", "code", "status", "status_code", "statusCode"} {
		if isSet(members[key]) {
			report[key] = members[key]
		}
	}
	switch {
	case len(report) == 0:
		return valueOf(true)
	case len(report) == 1 && report["error"] != nil:
		return valueOf(report["error"])
	}
	return valueOf(report)
}
