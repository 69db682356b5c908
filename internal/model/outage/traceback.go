package outage

import (
	"regexp"
	"strings"
)

var (
	frameLine     = regexp.MustCompile(`^\s+File "([^"]+)", line \d+`)
	exceptionLine = regexp.MustCompile(`^([A-Za-z_][\w.<>]*)(?::\s?(.*))?$`)
	// libraryFile finds the module in the path of an installed package or of the standard library.
	libraryFile = regexp.MustCompile(`.*(?:-packages|/[Ll]ib(?:/python[\d.]+)?)/(.+)\.py$`)
	// groupMargin is what Python draws to the left of an exception group.
	groupMargin = regexp.MustCompile(`(?m)^ +[|+] `)
	// groupRule is the line that Python draws around each member of a group.
	groupRule = regexp.MustCompile(`(?m)^ +\+[-+]{8,}( [\d.]+ -+)?\r?$`)
)

// readTraceback recovers the facts from the text of a Python traceback. It returns
// the last exception, which holds those printed before it.
func readTraceback(text string) (Exception, bool) {
	parts := groupRule.Split(text, -1)
	last, ok := readChain(parts[0], Exception{}, false)
	if len(parts) == 1 {
		return last, ok
	}
	for _, part := range parts[1 : len(parts)-1] {
		// A member that was never raised is printed without a heading.
		member, read := readChain(tracebackHeading+"\n"+part, Exception{}, false)
		if read && !strings.HasSuffix(member.Classes[0], "ExceptionGroup") {
			last.Members = append(last.Members, member)
		}
	}
	return readChain(parts[len(parts)-1], last, ok)
}

const tracebackHeading = "Traceback (most recent call last):"

// readChain reads exceptions that are printed in turn. Ok says that last came before them.
func readChain(text string, last Exception, ok bool) (Exception, bool) {
	var file string
	var inFrames, direct, during, inMessage bool
	for line := range strings.Lines(groupMargin.ReplaceAllString(text, "")) {
		line = strings.TrimRight(line, "\r\n")
		frame, raised := frameLine.FindStringSubmatch(line), exceptionLine.FindStringSubmatch(line)
		switch {
		case strings.HasSuffix(line, tracebackHeading):
			inFrames, inMessage, file = true, false, ""
		case strings.HasPrefix(line, "The above exception was the direct cause"):
			direct, inMessage = true, false
		case strings.HasPrefix(line, "During handling of the above exception"):
			during, inMessage = true, false
		case inFrames && frame != nil:
			file = frame[1]
		case inFrames && raised != nil:
			next := raisedIn(file, raised[1], raised[2])
			if ok && direct {
				next.Causes = []Exception{last}
			} else if ok && during {
				next.During = []Exception{last}
			}
			last, ok = next, true
			inFrames, direct, during, inMessage = false, false, false, true
		case inMessage && len(last.Message) < longestText:
			last.Message += "\n" + line
		}
	}
	return last, ok
}

// retrySleep matches the frame in which the providers' SDKs wait before another try.
var retrySleep = regexp.MustCompile(`_base_client\.py", line \d+ in _sleep_for_retry`)

// OfHang judges a function that ran out of time, from the stack that it then had. It
// is an outage only if a model's SDK was waiting to try a failed call again.
func OfHang(stack string) Finding {
	if retrySleep.MatchString(stack) {
		return Finding{Kind: Unavailable, Model: true}
	}
	return Finding{}
}

// Gist shortens a message that holds a stack to the exception that it ends in.
func Gist(message string) string {
	raised, ok := readTraceback(message)
	if !ok {
		return strings.TrimSpace(stackLine.ReplaceAllString(message, ""))
	}
	before, _, _ := strings.Cut(message, tracebackHeading)
	return before + raised.Classes[0] + ": " + raised.Message
}

func raisedIn(file, class, message string) Exception {
	e := Exception{Classes: []string{class}, Message: message, Own: true}
	if module := libraryFile.FindStringSubmatch(strings.ReplaceAll(file, `\`, "/")); module != nil {
		e.Own, e.Origin = false, strings.ReplaceAll(module[1], "/", ".")
	}
	return e
}
