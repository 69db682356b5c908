package ingest

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dataset/tabular"
)

// File is an attachment that a row holds itself, and does not name by a path.
type File struct {
	Name      string `json:"name,omitempty"`
	MediaType string `json:"media_type"`
	Data      []byte `json:"data"`
}

// Embed returns attachments as a row holds them.
func Embed(attached []evidence.Attachment) []File {
	files := make([]File, len(attached))
	for i, a := range attached {
		files[i] = File{a.Name, a.MediaType, a.Content}
	}
	return files
}

// attachments reads the files that v holds or names. Together they count as one record.
func (m *mapper) attachments(v evidence.Value) ([]evidence.Attachment, error) {
	list, err := members(v)
	if err != nil {
		return nil, err
	}
	var attached []evidence.Attachment
	room := int64(tabular.MaxRecord)
	for _, member := range list {
		if isObject(member) {
			var file File
			if json.Unmarshal(member.JSON(), &file) != nil || file.MediaType == "" || file.Data == nil {
				return nil, errors.New("give a path, or an object with media_type, data in base64, and perhaps name")
			}
			attached = append(attached, evidence.Attachment{Name: file.Name, MediaType: file.MediaType, Digest: evidence.HashBytes(file.Data), Content: file.Data})
			continue
		}
		name, err := parseName(member)
		if err != nil {
			return nil, err
		}
		if name == "" {
			continue
		}
		name = filepath.FromSlash(strings.ReplaceAll(name, `\`, "/"))
		content, err := readInside(m.dir, name, room+1)
		if err != nil {
			return nil, fmt.Errorf("cannot read %q (%w): give the path of a file inside the project folder", name, err)
		}
		room -= int64(len(content))
		if room < 0 {
			return nil, fmt.Errorf("%q takes the row's files over the limit of %d MiB: attach smaller ones", name, tabular.MaxRecord>>20)
		}
		attached = append(attached, evidence.Attachment{
			Name: filepath.Base(name), MediaType: mediaType(name, content), Digest: evidence.HashBytes(content), Content: content,
		})
	}
	return attached, nil
}

// readInside keeps to dir, so that a dataset from elsewhere cannot have any
// file of the user's sent to a model.
func readInside(dir, name string, limit int64) ([]byte, error) {
	file, err := os.OpenInRoot(cmp.Or(dir, "."), name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, limit))
}

// textTypes are what content alone cannot tell from plain text. The system's own
// table is not asked: it differs between machines, and the type is in the case's ID.
var textTypes = map[string]string{".csv": "text/csv", ".json": "application/json", ".md": "text/markdown", ".svg": "image/svg+xml"}

func mediaType(name string, content []byte) string {
	sniffed, _, _ := mime.ParseMediaType(http.DetectContentType(content)) // always well formed
	return cmp.Or(textTypes[strings.ToLower(filepath.Ext(name))], sniffed)
}
