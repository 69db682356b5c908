package evidence

import (
	"bytes"
	"slices"
)

// orderMembers makes the first value in data canonical, in place, and returns its
// length. The value must be as [Canonical] marshals it, which leaves only the
// order of members to settle. Unlike the general method it does not
// read text again, which halves the cost of an ID.
//
// It returns 0 where only that will do: for a negative zero, and for
// a name beyond plain ASCII, which sorts by its UTF-16 form.
func orderMembers(data []byte) int {
	switch data[0] {
	case '"':
		return textLength(data)
	case '[', '{':
		return orderWithin(data)
	}
	end := bytes.IndexAny(data, ",]}")
	if end < 0 {
		end = len(data)
	}
	if string(data[:end]) == "-0" {
		return 0
	}
	return end
}

// A member is where a name and its value lie in an object.
type member struct{ start, nameEnd, end int }

func orderWithin(data []byte) int {
	members, at := make([]member, 0, 16), 1
	for data[at] != ']' && data[at] != '}' {
		if data[at] == ',' {
			at++
		}
		m := member{start: at}
		if data[0] == '{' {
			at += textLength(data[at:]) + len(":")
			if m.nameEnd = at - len(`":`); slices.ContainsFunc(data[m.start:m.nameEnd], func(c byte) bool { return c == '\\' || c > '~' }) {
				return 0
			}
		}
		length := orderMembers(data[at:])
		if length == 0 {
			return 0
		}
		if at += length; data[0] == '{' {
			m.end = at
			members = append(members, m)
		}
	}
	byName := func(a, b member) int { return bytes.Compare(data[a.start:a.nameEnd], data[b.start:b.nameEnd]) }
	if !slices.IsSortedFunc(members, byName) {
		slices.SortFunc(members, byName)
		ordered := make([]byte, 0, at)
		for _, m := range members {
			ordered = append(append(ordered, data[m.start:m.end]...), ',')
		}
		copy(data[1:at], ordered)
	}
	return at + 1
}

// textLength returns the length of the JSON string that data starts with.
func textLength(data []byte) int {
	for end := 1; ; {
		end += bytes.IndexByte(data[end:], '"') + 1
		if before := data[:end-1]; (len(before)-len(bytes.TrimRight(before, `\`)))%2 == 0 {
			return end
		}
	}
}
