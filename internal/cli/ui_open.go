package cli

import (
	"fmt"
	"html"
	"io"
	"os"
	"path/filepath"

	"github.com/cli/browser"

	"github.com/assay-eval/assay/internal/text/disk"
)

// openInBrowser opens a link that holds a key. Every account can read a command line, so
// the browser is given a private file in the folder, which leads on to the link. The
// caller removes the file once the browser can no longer need it.
func openInBrowser(folder, link string) (remove func(), err error) {
	path := filepath.Join(folder, fmt.Sprintf("ui-open-%d.html", os.Getpid()))
	page := fmt.Sprintf(`<!doctype html>
<meta charset="utf-8">
<meta http-equiv="refresh" content="0; url=%s">
<title>assay</title>
<a href="%[1]s">Open assay</a>
`, html.EscapeString(link))
	if err := disk.WritePrivate(path, []byte(page)); err != nil {
		return nil, err
	}
	browser.Stdout, browser.Stderr = io.Discard, io.Discard
	// Some browsers return only when they are closed. If there is none, the printed link serves.
	go func() { _ = browser.OpenFile(path) }()
	return func() { _ = os.Remove(path) }, nil
}
