package ingest

import (
	"cmp"
	"fmt"
	"io"
	"mime"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/ingest/table"
)

// attachments reads the files that v names. Together they count as one record.
func (m *mapper) attachments(v evidence.Value) ([]evidence.Attachment, error) {
	paths, err := parseTexts(v)
	if err != nil {
		return nil, err
	}
	var attached []evidence.Attachment
	room := int64(table.MaxRecord)
	for _, name := range paths {
		name = filepath.FromSlash(strings.ReplaceAll(name, `\`, "/"))
		content, err := readInside(m.dir, name, room+1)
		if err != nil {
			return nil, fmt.Errorf("cannot read %q (%w): give the path of a file inside the project folder", name, err)
		}
		if room -= int64(len(content)); room < 0 {
			return nil, fmt.Errorf("%q takes the row's files over the limit of %d MiB: attach smaller ones", name, table.MaxRecord>>20)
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
