package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"html"
	"maps"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/text/secret"
	"github.com/assay-eval/assay/notice"
)

// Catalog draws the read-only pages as a static site, and hands each file to
// save under a name with no folder in it. The site starts at index.html. Unless
// text is true it holds nothing of cases, traces, reasons or notes.
func (s *Server) Catalog(ctx context.Context, text bool, save func(name string, content []byte) error) (pages int, err error) {
	c := &crawl{mux: http.NewServeMux(), pages: map[string]page{}, files: map[string]string{}}
	c.attach = func(digest string) (string, error) { return s.saveAttachment(ctx, digest, save) }
	var drawn []byte
	who := visitor{Actor: s.options.Actor, Static: true, Text: text}
	for _, f := range features {
		for _, p := range f.pages {
			if p.catalog == always || p.catalog == withText && text {
				c.pages[p.path] = p
				c.mux.HandleFunc(p.path, func(_ http.ResponseWriter, raw *http.Request) {
					r := s.newRequest(raw.WithContext(ctx), who)
					if drawn, err = p.draw(r, f.nav.Path); err != nil && statusOf(err) != http.StatusInternalServerError {
						drawn, err = r.layout("error", content{Title: "Nothing to show", Data: err}, f.nav.Path)
					}
				})
			}
		}
	}
	for c.fileOf("/"); pages < len(c.queue); pages++ {
		raw := c.queue[pages]
		if c.mux.ServeHTTP(nil, raw); err == nil {
			// Pages quote the project's files, in which a secret may have been typed.
			err = save(c.files[raw.URL.RequestURI()], secret.ScrubBytes(localLink.ReplaceAllFunc(drawn, c.rewrite)))
		}
		if err := errors.Join(err, c.err); err != nil {
			return pages, fmt.Errorf("page %s: %w", raw.URL, err)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(assets())) {
		if name == staticScript || !strings.HasSuffix(name, ".js") {
			if err := save(name, assets()[name]); err != nil {
				return pages, err
			}
		}
	}
	return pages, nil
}

// staticScript is the one script that needs no server.
const staticScript = "keys.js"

// saveAttachment returns the name of the file that it saved, or "" if the store lacks the content.
func (s *Server) saveAttachment(ctx context.Context, digest string, save func(name string, content []byte) error) (string, error) {
	content, err := attachmentContent(ctx, s.options.App, digest)
	if notice.CodeOf(err) == notice.NotFound {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	_, extension := servedAs(content)
	if extension == ".txt" {
		content = secret.ScrubBytes(content)
	}
	name := "attachment-" + digest + extension
	return name, save(name, content)
}

// crawl finds the pages of the static site.
type crawl struct {
	mux *http.ServeMux
	// pages are by pattern, and files by address.
	pages map[string]page
	files map[string]string
	queue []*http.Request
	// attach saves an attached file and names it. err holds its failures.
	attach func(digest string) (string, error)
	err    error
}

// Users' text cannot match, since its quotes are escaped.
var localLink = regexp.MustCompile(` (href|src)="/[^"]*"`)

// rewrite points a link at a file, or makes it plain text if it leaves the site.
func (c *crawl) rewrite(attribute []byte) []byte {
	name, quoted, _ := strings.Cut(string(attribute), "=")
	address, place, hasPlace := strings.Cut(html.UnescapeString(strings.Trim(quoted, `"`)), "#")
	file := c.fileOf(address)
	if file == "" {
		return nil
	}
	if hasPlace {
		file += "#" + place
	}
	return []byte(name + `="` + html.EscapeString(file) + `"`)
}

var unsafeInName = regexp.MustCompile(`[^a-z0-9]+`)

// fileOf names the file of an address and queues it, or returns "" if it has none.
func (c *crawl) fileOf(address string) string {
	if name, ok := strings.CutPrefix(address, "/static/"); ok {
		return name
	}
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	address = u.RequestURI()
	if file, ok := c.files[address]; ok {
		return file
	}
	if digest, ok := strings.CutPrefix(address, attachmentsPath); ok {
		file, err := c.attach(digest)
		c.files[address], c.err = file, errors.Join(c.err, err)
		return file
	}
	raw := &http.Request{Method: http.MethodGet, URL: u}
	_, pattern := c.mux.Handler(raw)
	p, ok := c.pages[pattern]
	for key := range u.Query() {
		ok = ok && slices.Contains(p.keys, key)
	}
	if !ok || path.Clean(u.EscapedPath()) != u.EscapedPath() {
		return ""
	}
	file := "index.html"
	if address != "/" {
		// The digest keeps apart names that differ only in case or punctuation.
		words := cmp.Or(strings.Trim(unsafeInName.ReplaceAllString(strings.ToLower(u.Path), "-"), "-"), "index")
		file = words[:min(len(words), 80)] + "-" + evidence.HashBytes([]byte(address)).Short() + ".html"
	}
	c.files[address], c.queue = file, append(c.queue, raw)
	return file
}

var pageName = regexp.MustCompile(`^((index|[a-z0-9-]*-[0-9a-f]{12})\.html|attachment-[0-9a-f]{64}\.\w+)$`)

// IsCatalogPage reports whether [Server.Catalog] may have given a page or an attachment this name.
func IsCatalogPage(name string) bool { return pageName.MatchString(name) }
