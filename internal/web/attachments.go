package web

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"html/template"
	"net/http"
	"strings"
	"time"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/model"
)

func init() {
	register(feature{funcs: template.FuncMap{"attached": func(file evidence.Attachment) attachment { return attachment{file} }}})
}

// attachmentsPath is followed by a file's digest, which says nothing of a run or an arm.
const attachmentsPath = "/attachments/"

// attachment is a file, for the template "attachment". A text is shown only if it has its
// content, which [app.App.WithAttachedTexts] gives it.
type attachment struct{ evidence.Attachment }

// Title names the file.
func (a attachment) Title() string { return cmp.Or(a.Name, "a file") }

// Path leads to the content.
func (a attachment) Path() string {
	return attachmentsPath + strings.TrimPrefix(a.Digest.String(), "sha256:")
}

// Form says how to show the file: as an address, drawing, image, audio, video or text,
// or, if it is empty, as a link alone.
func (a attachment) Form() string {
	const longestShown = 1 << 20
	family, _, _ := strings.Cut(a.MediaType, "/")
	switch {
	case a.IsText() && (a.Content == nil || len(a.Content) > longestShown):
		return ""
	case model.IsLink(a.Attachment):
		return "address"
	case a.BareType() == "image/svg+xml":
		return "drawing"
	case a.IsText():
		return "text"
	case family == "image" || family == "audio" || family == "video":
		return family
	}
	return ""
}

// Text is the content of a text.
func (a attachment) Text() string { return string(a.Content) }

// Drawing is an SVG file as the source of an image, where it can run and load nothing.
// At an address of its own it could.
func (a attachment) Drawing() template.URL {
	return template.URL("data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(a.Content))
}

// extensions has the types that a browser shows without running anything of the file's.
var extensions = map[string]string{
	"image/png": ".png", "image/jpeg": ".jpg", "image/gif": ".gif", "image/webp": ".webp", "image/bmp": ".bmp",
	"audio/mpeg": ".mp3", "audio/wave": ".wav", "application/ogg": ".ogg", "video/mp4": ".mp4", "video/webm": ".webm",
	"application/pdf": ".pdf",
}

// servedAs goes by a file's content, and never by the type that it claims. Any text,
// HTML and SVG included, is plain text.
func servedAs(content []byte) (mediaType, extension string) {
	mediaType = http.DetectContentType(content)
	if extension, ok := extensions[mediaType]; ok {
		return mediaType, extension
	}
	if strings.HasPrefix(mediaType, "text/") {
		return "text/plain; charset=utf-8", ".txt"
	}
	return "application/octet-stream", ".bin"
}

// attachmentContent reads the file whose digest has the given digits.
func attachmentContent(ctx context.Context, a *app.App, digits string) ([]byte, error) {
	digest, err := evidence.ParseID("sha256:" + digits)
	if err != nil {
		return nil, notFound("there is no attachment %q", digits)
	}
	return a.AttachmentContent(ctx, digest)
}

func serveAttachment(w http.ResponseWriter, r *request) error {
	content, err := attachmentContent(r.ctx, r.app, r.PathValue("digest"))
	if err != nil {
		return err
	}
	mediaType, _ := servedAs(content)
	w.Header().Set("Content-Type", mediaType)
	http.ServeContent(w, r.Request, "", time.Time{}, bytes.NewReader(content))
	return nil
}
