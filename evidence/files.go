package evidence

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"
)

// Files returns every file in the view once: its Attachments, and those of its
// earlier turns and steps.
func (v View) Files() []Attachment {
	var files []Attachment
	add := func(file Attachment) {
		if !slices.ContainsFunc(files, file.same) {
			files = append(files, file)
		}
	}
	for _, file := range v.Attachments {
		add(file)
	}
	for _, steps := range [][]Step{v.History, v.Steps} {
		for _, step := range steps {
			if step.Attachment != nil {
				add(*step.Attachment)
			}
		}
	}
	return files
}

func (a Attachment) same(b Attachment) bool { return a.Digest == b.Digest && a.Name == b.Name }

// In reports whether one of the steps holds the file.
func (a Attachment) In(steps []Step) bool {
	return slices.ContainsFunc(steps, func(step Step) bool { return step.Attachment != nil && a.same(*step.Attachment) })
}

// IsText reports whether the file's type is one of text, and its Content is UTF-8.
func (a Attachment) IsText() bool {
	endings := []string{"/json", "+json", "/x-ndjson", "/xml", "+xml", "yaml", "/javascript", "/octet-stream"}
	textual := strings.HasPrefix(a.MediaType, "text/") ||
		slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(a.BareType(), ending) })
	return textual && utf8.Valid(a.Content) && !bytes.Contains(a.Content, []byte{0})
}

// BareType returns the media type without parameters such as a charset.
func (a Attachment) BareType() string {
	bare, _, _ := strings.Cut(a.MediaType, ";")
	return bare
}
