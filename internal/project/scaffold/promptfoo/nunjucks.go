package promptfoo

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// piece is a part of a Nunjucks template: text, a value to print, a condition or a loop.
type piece struct {
	// tag is "" for text, or else print, if or for.
	tag string
	// source is the text, or the expression.
	source string
	// variable is a loop's.
	variable        string
	body, otherwise []piece
}

var (
	nunjucksTag = regexp.MustCompile(`(?s)\{%-?\s*raw\s*-?%\}(.*?)\{%-?\s*endraw\s*-?%\}|\{\{.*?\}\}|\{%.*?%\}|\{#.*?#\}`)
	// unclosedTag is promptfoo's sign that a prompt is no template.
	unclosedTag = regexp.MustCompile(`(?m)\{%[^%]*$|\{\{[^}]*$|\{#[^#]*$`)
	loopHead    = regexp.MustCompile(`(?s)^(\w+)\s+in\s+(.+)$`)
)

func hasTags(text string) bool {
	return strings.Contains(text, "{{") || strings.Contains(text, "{%") || strings.Contains(text, "{#")
}

func parseTemplate(source string) ([]piece, error) {
	tokens := tokenize(source)
	pieces, end, err := nest(&tokens)
	if err == nil && end.tag != "" {
		err = fmt.Errorf("{%% %s %%} ends nothing", end.tag)
	}
	return pieces, err
}

func tokenize(source string) (tokens []piece) {
	from, trimNext := 0, false
	addText := func(text string, trimEnd bool) {
		if trimNext {
			text = strings.TrimLeftFunc(text, unicode.IsSpace)
		}
		if trimEnd {
			text = strings.TrimRightFunc(text, unicode.IsSpace)
		}
		tokens = append(tokens, piece{source: text})
	}
	for _, at := range nunjucksTag.FindAllStringSubmatchIndex(source, -1) {
		inner := source[at[0]+2 : at[1]-2]
		addText(source[from:at[0]], strings.HasPrefix(inner, "-"))
		from, trimNext = at[1], strings.HasSuffix(inner, "-")
		inner = strings.TrimSpace(strings.Trim(inner, "-"))
		switch opener := source[at[0]+1]; {
		case at[2] >= 0:
			tokens = append(tokens, piece{source: source[at[2]:at[3]]})
		case opener == '{':
			tokens = append(tokens, piece{tag: "print", source: inner})
		case opener == '%':
			name, rest, _ := strings.Cut(inner, " ")
			tokens = append(tokens, piece{tag: name, source: strings.TrimSpace(rest)})
		}
	}
	addText(source[from:], false)
	return tokens
}

// nest takes tokens up to the one that ends a block, which it also returns.
func nest(tokens *[]piece) (pieces []piece, end piece, err error) {
	for len(*tokens) > 0 {
		next := (*tokens)[0]
		*tokens = (*tokens)[1:]
		switch next.tag {
		case "", "print":
		case "elif", "elseif", "else", "endif", "endfor":
			return pieces, next, nil
		case "if", "for":
			if next, err = nestBlock(next, tokens); err != nil {
				return nil, end, err
			}
		default:
			return nil, end, fmt.Errorf("the Nunjucks tag {%% %s %%} is not converted", next.tag)
		}
		pieces = append(pieces, next)
	}
	return pieces, end, nil
}

func nestBlock(block piece, tokens *[]piece) (_ piece, err error) {
	if block.tag == "for" {
		head := loopHead.FindStringSubmatch(block.source)
		if head == nil {
			return block, errors.New("only a loop with one variable is converted")
		}
		block.variable, block.source = head[1], head[2]
	}
	var end piece
	block.body, end, err = nest(tokens)
	switch end.tag {
	case "elif", "elseif":
		next, err := nestBlock(piece{tag: "if", source: end.source}, tokens)
		block.otherwise = []piece{next}
		return block, err
	case "else":
		block.otherwise, end, err = nest(tokens)
	}
	if err == nil && end.tag != "end"+block.tag {
		err = fmt.Errorf("{%% %s %%} has no end", block.tag)
	}
	return block, err
}

// render fills a Nunjucks template from an object of variables.
func render(source string, vars *node) (string, error) {
	if !hasTags(source) {
		return source, nil
	}
	pieces, err := parseTemplate(source)
	if err != nil {
		return "", err
	}
	return renderPieces(pieces, vars)
}

func renderPieces(pieces []piece, vars *node) (string, error) {
	var out strings.Builder
	for _, p := range pieces {
		text, err := p.render(vars)
		if err != nil {
			return "", err
		}
		out.WriteString(text)
	}
	return out.String(), nil
}

func (p piece) render(vars *node) (string, error) {
	if p.tag == "" {
		return p.source, nil
	}
	value, err := evaluate(p.source, vars)
	switch {
	case err != nil || p.tag == "print":
		return value.String(), err
	case p.tag == "if" && value.truthy():
		return renderPieces(p.body, vars)
	case p.tag == "if" || !value.truthy() || value.is(kindList) && len(value.items) == 0:
		return renderPieces(p.otherwise, vars)
	case !value.is(kindList):
		return "", fmt.Errorf("the loop is over %s, which is not a list", p.source)
	}
	var out strings.Builder
	for i, item := range value.items {
		loop, inner := objectNode(Place{}), merged(vars)
		loop.set("index", numberNode(Place{}, float64(i+1)))
		loop.set("index0", numberNode(Place{}, float64(i)))
		loop.set("revindex", numberNode(Place{}, float64(len(value.items)-i)))
		loop.set("revindex0", numberNode(Place{}, float64(len(value.items)-i-1)))
		loop.set("length", numberNode(Place{}, float64(len(value.items))))
		loop.set("first", boolNode(i == 0))
		loop.set("last", boolNode(i == len(value.items)-1))
		inner.set("loop", loop)
		inner.set(p.variable, item)
		text, err := renderPieces(p.body, inner)
		if err != nil {
			return "", err
		}
		out.WriteString(text)
	}
	return out.String(), nil
}

// renderAll fills every text in a value.
func renderAll(value, vars *node) (*node, error) {
	var faults []error
	filled := value.mapTexts("", func(_ string, text *node) *node {
		rendered, err := render(text.text, vars)
		faults = append(faults, err)
		return textNode(text.Place, rendered)
	})
	if i := slices.IndexFunc(faults, func(err error) bool { return err != nil }); i >= 0 {
		return nil, faults[i]
	}
	return filled, nil
}
