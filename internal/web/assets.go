package web

import (
	"embed"
	"io/fs"
	"net/http"
	"path"
	"sync"

	"github.com/assay-eval/assay/evidence"
)

//go:embed static
var staticFiles embed.FS

// stylesheet joins every stylesheet in static, in order of name.
const stylesheet = "assay.css"

// The system's own table of types is wrong on some machines.
var mediaTypes = map[string]string{".css": "text/css; charset=utf-8", ".js": "text/javascript; charset=utf-8", ".svg": "image/svg+xml"}

var assets = sync.OnceValue(func() map[string][]byte {
	files := map[string][]byte{}
	names, _ := fs.Glob(staticFiles, "static/*") // the pattern is valid
	for _, name := range names {
		content, _ := staticFiles.ReadFile(name) // it was just listed
		name = path.Base(name)
		if path.Ext(name) == ".css" {
			name = stylesheet
		}
		files[name] = append(files[name], content...)
	}
	return files
})

func serveAsset(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("name")
	content, ok := assets()[name]
	if !ok {
		http.NotFound(w, r)
		return
	}
	tag := `"` + evidence.HashBytes(content).Short() + `"`
	w.Header().Set("Cache-Control", "no-cache")
	w.Header().Set("ETag", tag)
	if r.Header.Get("If-None-Match") == tag {
		w.WriteHeader(http.StatusNotModified)
		return
	}
	write(w, http.StatusOK, mediaTypes[path.Ext(name)], content)
}
