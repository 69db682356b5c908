package web

import (
	"html/template"

	"github.com/assay-eval/assay/internal/view"
	"github.com/assay-eval/assay/summary"
)

func init() { register(feature{funcs: template.FuncMap{"confusions": confusionsOf}}) }

// confusions is what the template "classes" shows beside a criterion's classes.
type confusions struct {
	view.Table
	Caption, Terms string
}

func confusionsOf(classes []summary.Class) confusions {
	const mostAcross = 20
	table, caption := view.Confusions(classes, mostAcross)
	return confusions{table, caption, view.ClassTerms}
}

// IsRight reports whether a cell counts right answers.
func (confusions) IsRight(cell view.Cell) bool { return cell.Tone == view.Strong }
