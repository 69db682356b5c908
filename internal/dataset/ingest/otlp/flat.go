package otlp

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-eval/assay/internal/dataset/ingest/traces"
)

// A flat is a list or an object that was spread over attributes such as
// llm.input_messages.0.message.role.
type flat struct {
	text    string
	members map[string]*flat
	list    map[int]*flat
}

// wrappers are the levels that OpenInference puts around each member of a list.
var wrappers = []string{"message", "message_content", "tool_call", "document"}

// unflatten returns as JSON the list under the first prefix that has one, or "".
func (a attributes) unflatten(prefixes ...string) string {
	const deepest = 12
	for _, prefix := range prefixes {
		var root flat
		for key, value := range a {
			if path, ok := strings.CutPrefix(key, prefix); ok && strings.Count(path, ".") < deepest {
				root.set(path, value)
			}
		}
		if root.list != nil {
			return encode(root.plain(prefix))
		}
	}
	return ""
}

func (f *flat) set(path, value string) {
	for name := range strings.SplitSeq(path, ".") {
		if index, err := strconv.Atoi(name); err == nil {
			f = child(&f.list, index)
		} else if !slices.Contains(wrappers, name) {
			f = child(&f.members, name)
		}
	}
	f.text = value
}

func child[K comparable](children *map[K]*flat, key K) *flat {
	if *children == nil {
		*children = map[K]*flat{}
	}
	if (*children)[key] == nil {
		(*children)[key] = new(flat)
	}
	return (*children)[key]
}

func (f *flat) plain(name string) any {
	switch {
	case f.list != nil:
		var list []any
		for _, index := range slices.Sorted(maps.Keys(f.list)) {
			list = append(list, f.list[index].plain(name))
		}
		return list
	case f.members != nil:
		object := make(map[string]any, len(f.members)+1)
		for key, member := range f.members {
			object[key] = member.plain(key)
		}
		if parts := object["contents"]; parts != nil {
			object["content"] = parts
		}
		if role := defaultRoles[name]; role != "" && object["role"] == nil {
			object["role"] = role
		}
		return object
	case name == "score", name == "content" && strings.HasPrefix(f.text, `[{"type":`):
		if value := traces.Value([]byte(f.text)); !value.IsZero() {
			return value
		}
	}
	return f.text
}

var defaultRoles = map[string]string{
	"gen_ai.prompt.": "user", "llm.input_messages.": "user", "gen_ai.completion.": "assistant", "llm.output_messages.": "assistant",
}
