package target

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model"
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

// stopped returns the failure that the reply, or the last of its messages, is marked with.
// An application that gave an answer of its own in place of that message has dealt with it.
func (a answer) stopped(transcript []evidence.Step) error {
	stop, output := a.stop, a.Output.String()
	if len(transcript) > 0 && (output == "" || output == evidence.Trace{Steps: transcript}.Output()) {
		if messages, ok := decodePart(a.Messages.String()).([]any); ok {
			stop = cmp.Or(stop, model.StopIn(messages[len(messages)-1]))
		}
	}
	switch stop {
	case model.Refusal:
		return &evidence.Failure{Status: evidence.Refused, Message: "the model refused to answer"}
	case model.Broken:
		return &evidence.Failure{Status: evidence.Crashed, Message: "the model's reply broke off with an error"}
	default:
		return nil
	}
}

// isSet reports whether a decoded value is more than null, false, zero or empty.
func isSet(decoded any) bool {
	return !slices.Contains([]string{"", "false", "0", "[]", "{}"}, valueOf(decoded).String())
}

// reportKeys are what the report of a failure holds besides its error.
var reportKeys = []string{
	"answer", "response", "result", "reply", "content", "text", "data", "message", "detail", "details", "code", "type", "status",
	"status_code", "statusCode", "ok", "success", "traceback", "stack", "request_id", "requestId", "usage", "model", "state",
	"extensions",
}

// answerKeys are those of an [answer] that reportKeys lacks.
var answerKeys = []string{"output", "messages", "tool_calls", "retrieved", "attachments", "_meta"}

// errorInPlaceOfAnswer returns an object that would otherwise be the output, if it
// reports a failure. In one with data of its own, as {line: 3, error: "a typo"}, the
// error is part of the answer.
func errorInPlaceOfAnswer(result evidence.Value) evidence.Value {
	if result.IsText() {
		return evidence.Value{}
	}
	members, _ := result.Any().(map[string]any)
	_, isGraphQL := members["data"]
	// A list of errors may well be what was asked for, as from a validator.
	mayBeAnswer := isSet(members["errors"]) && !isSet(members["error"]) && !isGraphQL && !reportsOutage(members)
	if mayBeAnswer || !isOnlyReport(members) {
		return evidence.Value{}
	}
	return errorAmong(members)
}

// errorKey matches the names that a failure is reported under.
var errorKey = regexp.MustCompile(`(?i)^(errors?|error_?message|exception)$`)

// isOnlyReport reports whether an object has no data of its own.
func isOnlyReport(members map[string]any) bool {
	for key, member := range members {
		isKnown := func(known string) bool { return strings.EqualFold(known, key) }
		if !errorKey.MatchString(key) && !slices.ContainsFunc(reportKeys, isKnown) && !slices.Contains(answerKeys, key) && isSet(member) {
			return false
		}
	}
	return true
}

// errorAmong returns the failure that an object reports beside an answer, if any. The
// member error always counts. Other names count where the object has no data of its
// own, so the errors that an application found in its input do not.
func errorAmong(members map[string]any) evidence.Value {
	if isSet(members["error"]) {
		return errorOf(members)
	}
	for _, key := range slices.Sorted(maps.Keys(members)) {
		if !errorKey.MatchString(key) || !isSet(members[key]) || !strings.EqualFold(key, "error") && !isOnlyReport(members) {
			continue
		}
		if key != "errors" {
			members = maps.Clone(members)
			members["error"] = members[key]
		}
		return errorOf(members)
	}
	return evidence.Value{}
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
