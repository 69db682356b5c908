package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/view"
	"github.com/assay-eval/assay/internal/web"
	"github.com/assay-eval/assay/notice"
)

// catalogMark is the file by which a folder is known to be a catalog, and so safe to replace.
const catalogMark = ".assay-catalog"

type catalogResult struct {
	Index    string `json:"index"`
	Pages    int    `json:"pages"`
	WithText bool   `json:"with_text"`
}

func (a *program) catalogCommand() *cobra.Command {
	var (
		out    string
		result catalogResult
	)
	cmd := &cobra.Command{
		Use:   "catalog",
		Short: "Write the read-only pages as a static site",
		Long: `Write the pages of assay ui that need no server to a folder, to open from disk or to publish.
The text of cases, traces, reasons and notes is left out unless --with-text asks for it.

An earlier catalog in the folder is replaced whole. A folder that holds anything else is refused.`,
		Example: "  assay catalog\n  assay catalog --out site --with-text",
		Args:    takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := a.writeCatalog(cmd.Context(), out, &result); err != nil {
				return err
			}
			return a.printPage(result, func(page *view.Page) {
				text := "without"
				if result.WithText {
					text = "with"
				}
				page.Lead("Wrote %s, %s the text of cases.", view.Plural(result.Pages, "page"), text)
				page.Text(view.Plain, "Open %s", result.Index)
			})
		},
	}
	cmd.Flags().StringVarP(&out, "out", "o", "", "write to this `folder` (default: catalog, in the project)")
	cmd.Flags().BoolVar(&result.WithText, "with-text", false, "include cases, traces, reasons and notes")
	a.addJSONFlag(cmd)
	return cmd
}

func (a *program) writeCatalog(ctx context.Context, out string, result *catalogResult) error {
	a.keepResults = true
	p, err := a.app().Project()
	if err != nil {
		return err
	}
	if out == "" {
		out = p.Path("catalog")
	}
	if out, err = filepath.Abs(out); err != nil {
		return err
	}
	old, err := oldCatalog(out)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	// The old site stays whole until the new one is.
	draft, err := os.MkdirTemp(filepath.Dir(out), ".catalog-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(draft)
	var names []string
	result.Index = filepath.Join(out, "index.html")
	pages, err := web.New(ctx, web.Options{App: a.app()})
	if err != nil {
		return err
	}
	result.Pages, err = pages.Catalog(ctx, result.WithText, func(name string, content []byte) error {
		names = append(names, name)
		return os.WriteFile(filepath.Join(draft, name), content, 0o644)
	})
	if err != nil {
		return err
	}
	err = os.WriteFile(filepath.Join(out, catalogMark), nil, 0o644)
	for _, name := range old {
		err = errors.Join(err, os.Remove(filepath.Join(out, name)))
	}
	for _, name := range names {
		err = errors.Join(err, os.Rename(filepath.Join(draft, name), filepath.Join(out, name)))
	}
	return err
}

// oldCatalog lists the pages that an earlier catalog left in a folder, which
// may hold text that the new one must not.
func oldCatalog(folder string) ([]string, error) {
	entries, err := os.ReadDir(folder)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(entries) == 0 {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("--out: %w", err)
	}
	if _, err := os.Stat(filepath.Join(folder, catalogMark)); err != nil {
		return nil, notice.Errorf(notice.Exists, "%s holds files and is not a catalog: give --out an empty or new folder", folder)
	}
	var pages []string
	for _, entry := range entries {
		if web.IsCatalogPage(entry.Name()) {
			pages = append(pages, entry.Name())
		}
	}
	return pages, nil
}
