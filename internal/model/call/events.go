package call

import (
	"bytes"
	"iter"
	"regexp"
	"strings"
)

// doneData is the data of the event that, by convention, closes a stream.
const doneData = "[DONE]"

// Event is one server-sent event.
type Event struct {
	// Name is empty for an event with no type of its own.
	Name string
	Data string
}

// IsStream reports whether the reply is made of server-sent events.
func (r Response) IsStream() bool {
	return strings.HasPrefix(strings.ToLower(r.Header.Get("Content-Type")), "text/event-stream")
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Events reads the body as server-sent events, up to a closing [DONE]. A last
// event that lacks its blank line is kept. A secret that is split across events
// is whole again once they are joined, so scrub the joined text.
func (r Response) Events() iter.Seq[Event] {
	return func(yield func(Event) bool) {
		var name string
		var data []string
		text := lineEnds.Replace(strings.TrimPrefix(string(r.Body), "\ufeff"))
		for line := range strings.SplitSeq(text+"\n", "\n") {
			field, value, _ := strings.Cut(line, ":")
			value = strings.TrimPrefix(value, " ")
			switch {
			case field == "event":
				name = value
			case field == "data":
				data = append(data, value)
			case line == "":
				event := Event{name, strings.Join(data, "\n")}
				if event.Data == doneData || len(data) > 0 && !yield(event) {
					return
				}
				name, data = "", data[:0]
			}
		}
	}
}

func streamEnded(body []byte) bool {
	tail := bytes.TrimRight(body[max(len(body)-32, 0):], "\r\n")
	return bytes.HasSuffix(tail, []byte("\ndata: "+doneData)) || bytes.HasSuffix(tail, []byte("\ndata:"+doneData))
}

// StreamClosed reports whether the body holds the closing [DONE] of a stream.
func (r Response) StreamClosed() bool { return closingEvent.Match(r.Body) }

var closingEvent = regexp.MustCompile(`(^|[\r\n])data: ?\[DONE\]`)

// EventsWithoutData returns the names of the events that [Response.Events] passes over.
func (r Response) EventsWithoutData() (names []string) {
	if !r.IsStream() {
		return nil
	}
	for block := range strings.SplitSeq(lineEnds.Replace(string(r.Body)), "\n\n") {
		block = "\n" + block
		if _, rest, named := strings.Cut(block, "\nevent:"); named && !strings.Contains(block, "\ndata") {
			name, _, _ := strings.Cut(rest, "\n")
			names = append(names, strings.TrimSpace(name))
		}
	}
	return names
}
