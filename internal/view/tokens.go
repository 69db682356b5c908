package view

import (
	"github.com/assay-eval/assay/internal/app/token"
	"github.com/assay-eval/assay/notice"
)

// Tokens lists who may use a shared UI, and who once could.
func Tokens(p *Page, holders []token.Holder) {
	if len(holders) == 0 {
		p.Lead("There are no tokens.")
		p.Next(Suggest(notice.TokensCreate.On("NAME").With(notice.Role, "labeller"), "make one"))
		return
	}
	table := Table{Columns: []Column{{Title: "name", Shrinks: true}, {Title: "role"}, {Title: "created"}, {Title: "revoked"}}}
	for _, h := range holders {
		revoked := ""
		if h.Revoked != nil {
			revoked = When(*h.Revoked)
		}
		table.Add(Cells(h.Name, string(h.Role), When(h.Created), revoked)...)
	}
	p.Table(table)
	p.Next(Suggest(notice.UI.On().Set(notice.Shared), "serve the pages to their holders"))
}
