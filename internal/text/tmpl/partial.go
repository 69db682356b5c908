package tmpl

import (
	"fmt"
	"slices"
	"sync"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/parser"

	"github.com/assay-eval/assay/evidence"
)

// Hidden says what an expression cannot see of a view.
type Hidden struct {
	// Unknown parts may have any value.
	Unknown evidence.Field
	// Partial parts are lists that may have more members than were seen.
	Partial evidence.Field
	// MessagesSeen is true if no message is among the steps that may be missing.
	MessagesSeen bool
}

// analysis remembers, for each [Hidden], what was worked out about an expression.
type analysis struct{ wholes, proofs sync.Map }

// Settled returns the expression's truth if that is the same whatever is hidden.
// So none(steps, .name == "refund") is settled by a refund that was seen, and
// not by the lack of one. What it cannot prove is not settled.
func (e *Expr) Settled(vars Vars, hidden Hidden) (truth, settled bool) {
	proofs, ok := e.analysis.proofs.Load(hidden)
	if !ok {
		proofs, _ = e.analysis.proofs.LoadOrStore(hidden, hidden.compile(e.source))
	}
	for i, proof := range proofs.([]*Expr) {
		if proof.Missing(vars) != nil {
			continue
		}
		if holds, err := proof.Bool(vars); holds && err == nil {
			return i == 0, true
		}
	}
	return false, false
}

// compile returns an expression that proves the source true and one that proves
// it false, or neither.
func (h Hidden) compile(source string) []*Expr {
	tree, err := parser.Parse(source)
	if err != nil {
		return nil
	}
	p := h.prove(tree.Node)
	ifTrue, errTrue := CompileExpr(p.ifTrue)
	ifFalse, errFalse := CompileExpr(p.ifFalse)
	if errTrue != nil || errFalse != nil {
		return nil
	}
	return []*Expr{ifTrue, ifFalse}
}

// proof holds the conditions, on what was seen, under which a condition is
// certainly true and certainly false.
type proof struct{ ifTrue, ifFalse string }

var unprovable = proof{"false", "false"}

func (p proof) negated() proof { return proof{p.ifFalse, p.ifTrue} }

func (p proof) and(q proof) proof {
	return proof{fmt.Sprintf("(%s) && (%s)", p.ifTrue, q.ifTrue), fmt.Sprintf("(%s) || (%s)", p.ifFalse, q.ifFalse)}
}

func (h Hidden) prove(node ast.Node) proof {
	asSeen := proof{node.String(), "!(" + node.String() + ")"}
	if h.isWhole(node) {
		return asSeen
	}
	switch n := node.(type) {
	case *ast.UnaryNode:
		if n.Operator == "not" || n.Operator == "!" {
			return h.prove(n.Node).negated()
		}
	case *ast.BinaryNode:
		return h.proveBinary(n)
	case *ast.BuiltinNode:
		switch {
		case !h.walksGrowing(n):
		case n.Name == "any":
			return proof{asSeen.ifTrue, "false"}
		case n.Name == "none", n.Name == "all":
			return proof{"false", asSeen.ifFalse}
		}
	}
	return unprovable
}

// mirrored gives the comparison that holds when its sides change places.
var mirrored = map[string]string{"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}

func (h Hidden) proveBinary(n *ast.BinaryNode) proof {
	switch {
	case n.Operator == "and", n.Operator == "&&":
		return h.prove(n.Left).and(h.prove(n.Right))
	case n.Operator == "or", n.Operator == "||":
		return h.prove(n.Left).negated().and(h.prove(n.Right).negated()).negated()
	case n.Operator == "in" && h.isWhole(n.Left) && h.isGrowingList(n.Right):
		return proof{n.String(), "false"}
	case h.isGrowingCount(n.Left) && h.isWhole(n.Right):
		return proveCount(n.Left, n.Operator, n.Right)
	case h.isGrowingCount(n.Right) && h.isWhole(n.Left):
		return proveCount(n.Right, mirrored[n.Operator], n.Left)
	}
	return unprovable
}

// proveCount compares a count that may be too low with a known limit.
func proveCount(count ast.Node, operator string, limit ast.Node) proof {
	over := proof{fmt.Sprintf("(%s) > (%s)", count, limit), "false"}
	reached := proof{fmt.Sprintf("(%s) >= (%s)", count, limit), "false"}
	switch operator {
	case ">", "!=":
		return over
	case ">=":
		return reached
	case "<=", "==":
		return over.negated()
	case "<":
		return reached.negated()
	}
	return unprovable
}

func (h Hidden) isGrowingCount(node ast.Node) bool {
	n, ok := node.(*ast.BuiltinNode)
	return ok && (n.Name == "len" || n.Name == "count") && h.walksGrowing(n)
}

// isGrowingList reports whether what is hidden could only add members to a list.
func (h Hidden) isGrowingList(node ast.Node) bool {
	switch n := node.(type) {
	case *ast.IdentifierNode:
		return evidence.FieldNamed(n.Value)&h.Partial&^h.Unknown != 0
	case *ast.BuiltinNode:
		return (n.Name == "filter" || n.Name == "map") && h.walksGrowing(n)
	}
	return false
}

// walksGrowing reports whether a function takes a growing list, and asks of
// each member something that the other members cannot change.
func (h Hidden) walksGrowing(n *ast.BuiltinNode) bool {
	if len(n.Arguments) == 0 || !h.isGrowingList(n.Arguments[0]) {
		return false
	}
	return !slices.ContainsFunc(n.Arguments[1:], func(argument ast.Node) bool {
		return !h.isWhole(argument) || usesPosition(argument)
	})
}

func usesPosition(node ast.Node) bool {
	return ast.Find(node, func(part ast.Node) bool {
		pointer, ok := part.(*ast.PointerNode)
		return ok && pointer.Name != ""
	}) != nil
}

// isWhole reports whether nothing that is hidden can change a node's value.
func (h Hidden) isWhole(node ast.Node) bool {
	harmless := map[ast.Node]bool{}
	ast.Find(node, func(part ast.Node) bool {
		if n, ok := part.(*ast.BuiltinNode); ok && h.MessagesSeen && picksMessages(n) {
			harmless[n.Arguments[0]] = true
		}
		return false
	})
	return ast.Find(node, func(part ast.Node) bool {
		name, ok := part.(*ast.IdentifierNode)
		return ok && !harmless[part] && (name.Value == "$env" || evidence.FieldNamed(name.Value)&(h.Unknown|h.Partial) != 0)
	}) == nil
}

// picksMessages reports whether a function passes over every step but messages,
// as count(steps, .kind == "user") does.
func picksMessages(n *ast.BuiltinNode) bool {
	if len(n.Arguments) != 2 || !slices.Contains([]string{"any", "none", "one", "count", "filter", "find", "findLast"}, n.Name) {
		return false
	}
	predicate, ok := n.Arguments[1].(*ast.PredicateNode)
	return ok && dottedName(n.Arguments[0]) == "steps" && !usesPosition(predicate) && demandsMessage(predicate.Node)
}

func demandsMessage(condition ast.Node) bool {
	n, ok := condition.(*ast.BinaryNode)
	if !ok {
		return false
	}
	switch n.Operator {
	case "and", "&&":
		return demandsMessage(n.Left) || demandsMessage(n.Right)
	case "or", "||":
		return demandsMessage(n.Left) && demandsMessage(n.Right)
	}
	kind, ok := n.Right.(*ast.StringNode)
	return ok && n.Operator == "==" && n.Left.String() == ".kind" &&
		slices.Contains([]evidence.StepKind{evidence.StepUser, evidence.StepAssistant, evidence.StepError}, evidence.StepKind(kind.Value))
}

// Whole reports whether nothing that is hidden can change the expression's value.
func (e *Expr) Whole(hidden Hidden) bool {
	if hidden.Unknown|hidden.Partial == 0 {
		return true
	}
	whole, ok := e.analysis.wholes.Load(hidden)
	if !ok {
		tree, err := parser.Parse(e.source)
		whole, _ = e.analysis.wholes.LoadOrStore(hidden, err == nil && hidden.isWhole(tree.Node))
	}
	return whole.(bool)
}
