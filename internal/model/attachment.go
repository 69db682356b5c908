package model

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"

	"github.com/assay-eval/assay/evidence"
)

// linkType is the media type of an attachment that holds only an image's
// address. assay never fetches it.
const linkType = "text/uri-list"

// IsLink reports whether an attachment holds only an address.
func IsLink(file evidence.Attachment) bool { return file.MediaType == linkType }

func isImage(file *evidence.Attachment) bool { return strings.HasPrefix(file.MediaType, "image/") }

func isText(file *evidence.Attachment) bool {
	return file.MediaType == "application/json" || strings.HasPrefix(file.MediaType, "text/") && file.MediaType != linkType
}

// fileAsText returns a text part for a text file, or for one whose content is not at hand.
func fileAsText(file *evidence.Attachment) (Part, bool) {
	switch {
	case file == nil:
		return Part{Type: partText, Text: "[attachment]"}, true
	case file.Content == nil:
		return Part{Type: partText, Text: fmt.Sprintf("[attachment: %s]", cmp.Or(file.Name, file.MediaType))}, true
	}
	return Part{Type: partText, Text: string(file.Content)}, isText(file)
}

// audioFormats are OpenAI's names for the media subtypes that it does not take as they are.
var audioFormats = map[string]string{"mpeg": "mp3", "wave": "wav", "x-wav": "wav"}

func openAIFile(file *evidence.Attachment) Part {
	if part, ok := fileAsText(file); ok {
		return part
	}
	if file.MediaType == linkType {
		return imageURL(string(file.Content))
	}
	data := base64.StdEncoding.EncodeToString(file.Content)
	if format, ok := strings.CutPrefix(file.MediaType, "audio/"); ok {
		return Part{Type: "input_audio", InputAudio: &Audio{Format: cmp.Or(audioFormats[format], format), Data: data}}
	}
	address := "data:" + file.MediaType + ";base64," + data
	if isImage(file) {
		return imageURL(address)
	}
	return Part{Type: "file", File: &File{Name: cmp.Or(file.Name, "attachment"), Data: address}}
}

func imageURL(address string) Part {
	value, _ := evidence.ValueOf(map[string]string{"url": address}) // text always has a JSON form
	return Part{Type: partImageURL, ImageURL: value}
}

// errNoFile means that a part is not a file, or only names one that the provider keeps.
var errNoFile = errors.New("no file in this part")

// attachment returns the file in a part of either format.
func (p Part) attachment() (*evidence.Attachment, error) {
	switch {
	case p.ImageURL.IsText():
		return fileAt("", p.ImageURL.String())
	case !p.ImageURL.IsZero():
		image, _ := p.ImageURL.Any().(map[string]any)
		address, _ := image["url"].(string)
		return fileAt("", address)
	case p.File != nil:
		return fileAt(p.File.Name, p.File.Data)
	case p.InputAudio != nil:
		return decodeFile("", "audio/"+strings.Replace(p.InputAudio.Format, "mp3", "mpeg", 1), p.InputAudio.Data)
	case p.Source == nil:
		return nil, errNoFile
	case p.Source.Type == "base64":
		return decodeFile("", p.Source.MediaType, p.Source.Data)
	case p.Source.Type == partText:
		return newFile("", "text/plain", []byte(p.Source.Data)), nil
	}
	return fileAt("", p.Source.URL)
}

func fileAt(name, address string) (*evidence.Attachment, error) {
	if address == "" {
		return nil, errNoFile
	}
	if rest, ok := strings.CutPrefix(address, "data:"); ok {
		if mediaType, data, ok := strings.Cut(rest, ";base64,"); ok {
			return decodeFile(name, mediaType, data)
		}
	}
	return newFile(name, linkType, []byte(address)), nil
}

func decodeFile(name, mediaType, data string) (*evidence.Attachment, error) {
	content, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(data, "=\r\n"))
	if err != nil {
		return nil, fmt.Errorf("its %s file is not valid base64: %w", mediaType, err)
	}
	return newFile(name, mediaType, content), nil
}

func newFile(name, mediaType string, content []byte) *evidence.Attachment {
	return &evidence.Attachment{Name: name, MediaType: mediaType, Digest: evidence.HashBytes(content), Content: content}
}
