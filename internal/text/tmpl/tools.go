package tmpl

import (
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/assay-eval/assay/evidence"
)

// Sight returns the view with the tool calls counted as seen if the expression asks only
// about tools that the model was offered.
func (e *Expr) Sight(view evidence.View) evidence.View {
	if e.tools.unknown {
		return view
	}
	return view.ForTools(e.tools.names...)
}

// namedTools are the tools that an expression picks out by name.
type namedTools struct {
	names []string
	// unknown means that it may pick out others, by a pattern or a variable.
	unknown bool
}

// toolFinder notes each reading of a name, and those that are only compared with literals.
type toolFinder struct {
	names           []string
	read, explained int
}

func toolsIn(tree *ast.Node) namedTools {
	var finder toolFinder
	ast.Walk(tree, &finder)
	return namedTools{finder.names, finder.read != finder.explained}
}

// Visit implements [ast.Visitor].
func (f *toolFinder) Visit(node *ast.Node) {
	switch n := (*node).(type) {
	case *ast.MemberNode:
		if readsName(n) {
			f.read++
		}
	case *ast.BuiltinNode:
		// These can reach a step's name without spelling it as a member.
		reaches := slices.Contains([]string{"toJSON", "string", "values", "toPairs", "get"}, n.Name)
		if reaches && len(n.Arguments) > 0 && mayBeSteps(n.Arguments[0]) {
			f.read++
		}
	case *ast.BinaryNode:
		if slices.Contains([]string{"==", "!=", "in"}, n.Operator) {
			f.compare(n.Left, n.Right)
			f.compare(n.Right, n.Left)
		}
	}
}

func (f *toolFinder) compare(read, given ast.Node) {
	if names, literal := literalTexts(given); literal && givesNames(read) {
		f.names, f.explained = append(f.names, names...), f.explained+1
	}
}

// readsName leaves out a name that is plainly not a step's.
func readsName(member *ast.MemberNode) bool {
	property, literal := member.Property.(*ast.StringNode)
	return literal && property.Value == "name" && mayBeSteps(member.Node)
}

func mayBeSteps(node ast.Node) bool {
	text := node.String()
	root, _, _ := strings.Cut(text, ".")
	isOtherPart := root != "steps" && evidence.FieldNamed(root) != 0
	return !isOtherPart && root != "args" && !strings.HasSuffix(text, ".arguments") && !strings.HasSuffix(text, ".text")
}

// givesNames reports whether a node is a step's name, or a list of them made with map.
func givesNames(node ast.Node) bool {
	switch n := node.(type) {
	case *ast.MemberNode:
		return readsName(n)
	case *ast.ChainNode:
		return givesNames(n.Node)
	case *ast.PredicateNode:
		return givesNames(n.Node)
	case *ast.BuiltinNode:
		return n.Name == "map" && len(n.Arguments) == 2 && givesNames(n.Arguments[1])
	}
	return false
}

func literalTexts(node ast.Node) (texts []string, literal bool) {
	members := []ast.Node{node}
	if list, ok := node.(*ast.ArrayNode); ok {
		members = list.Nodes
	}
	for _, member := range members {
		text, ok := member.(*ast.StringNode)
		if !ok {
			return nil, false
		}
		texts = append(texts, text.Value)
	}
	return texts, true
}
