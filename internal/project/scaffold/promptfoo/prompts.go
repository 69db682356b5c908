package promptfoo

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/assay-eval/assay/internal/adapter/target"
	"github.com/assay-eval/assay/internal/text/disk"
)

// prompt is a template, or a function that makes the text.
type prompt struct {
	at *node
	// name is for arms, and label is what a provider's list of prompts calls it.
	name, label string
	config      *node
	function    *code
	// source is the Nunjucks: text, or a list or an object of texts.
	source *node
	// template is source in Mustache.
	template *node
}

var (
	// promptFile is narrower than promptfoo's test, which falls back on the text when no file matches.
	promptFile      = regexp.MustCompile(`^file://|^[^\n{]*\.(txt|md|j2|jsonl?|ya?ml|csv|[cm]?[jt]s|py)(:[\w.]+)?$`)
	promptSeparator = regexp.MustCompile(`(?m)^[ \t]*---[ \t]*$`)
	promptService   = regexp.MustCompile(`^(exec:|(portkey|langfuse|helicone)://)`)
)

// names are those by which a provider or a test can ask for the prompt.
func (p prompt) names() []string { return []string{p.label, p.at.get("id").String()} }

func (c *converter) convertPrompts() (prompts []prompt) {
	written := cmp.Or(c.root.get("prompts"), textNode(c.root.Place, "{{prompt}}"))
	entries := written.list()
	if written.is(kindObject) { // files, each with its label
		entries = nil
		for path, label := range written.members {
			entries = append(entries, &node{Place: written.Place, kind: kindObject, keys: []string{"id", "label"}, items: []*node{textNode(written.Place, path), label}})
		}
	}
	for _, entry := range entries {
		c.strayKeys(entry, "a prompt", "id raw label config display")
		read, err := c.readPrompts(entry)
		if err != nil {
			c.notConverted(entry, "this prompt is left out: %v", err)
		}
		for _, p := range read {
			p.at, p.config = entry, entry.get("config")
			p.label = cmp.Or(entry.get("label").String(), entry.get("id").String(), entry.String())
			p.name = cmp.Or(entry.get("label").String(), p.name, "prompt"+strconv.Itoa(len(prompts)+1))
			if err := c.translatePrompt(&p); err != nil {
				c.notConverted(entry, "this prompt is left out: %v", err)
				continue
			}
			prompts = append(prompts, p)
		}
	}
	return prompts
}

func (c *converter) readPrompts(entry *node) (prompts []prompt, err error) {
	raw := cmp.Or(entry.get("raw"), entry.get("id"), entry)
	switch {
	case !raw.is(kindText):
		return nil, errors.New("it is neither text nor has a raw or an id")
	case promptService.MatchString(raw.text):
		return nil, errors.New("it comes from a program or a service: save it as a file")
	case !promptFile.MatchString(raw.text):
		return []prompt{{source: raw}}, nil
	}
	pattern, function := c.resolve(raw.text)
	paths, err := c.glob(pattern)
	if err != nil {
		return nil, err
	}
	for _, path := range paths {
		if isJavaScript(path) || isPython(path) {
			c.usesPython = c.usesPython || isPython(path)
			prompts = append(prompts, prompt{name: cmp.Or(function, disk.Stem(path)), function: &code{File: c.relative(path), Function: function}})
			continue
		}
		sources, err := c.readPromptFile(path)
		if err != nil {
			return nil, err
		}
		for _, source := range sources {
			prompts = append(prompts, prompt{name: disk.Stem(path), source: source})
		}
	}
	return prompts, nil
}

func (c *converter) readPromptFile(path string) (sources []*node, err error) {
	text, err := c.readText(path)
	if err != nil {
		return nil, err
	}
	switch filepath.Ext(path) {
	case ".md", ".j2":
		return []*node{text}, nil
	case ".txt":
		for _, one := range promptSeparator.Split(text.text, -1) {
			one = strings.TrimSpace(one)
			if one != "" {
				sources = append(sources, textNode(text.Place, one))
			}
		}
		return sources, nil
	case ".json", ".yaml", ".yml":
		data := parseJSON(text)
		if filepath.Ext(path) != ".json" {
			data, _ = c.readData(path)
		}
		if data == nil { // tags may stand where data cannot
			return []*node{text}, nil
		}
		data, err = c.loadAll(data)
		return []*node{data}, err
	}
	return nil, fmt.Errorf("prompts are not read from a file such as %s: save each as text", text.File)
}

func (c *converter) translatePrompt(p *prompt) (err error) {
	before, after := c.affix("prefix"), c.affix("suffix")
	if p.function != nil {
		return nil // promptfoo adds nothing to what a function returns
	}
	if before+after != "" && !p.source.is(kindText) {
		return errors.New("a prefix or a suffix cannot be added to chat messages")
	}
	if p.source.is(kindText) {
		p.source = textNode(p.source.Place, before+p.source.text+after)
		if data := parseJSON(p.source); data != nil {
			p.source = data
		} else if unclosedTag.MatchString(p.source.text) && !strings.Contains(p.source.text, "endraw") {
			p.source.text = "{% raw %}" + p.source.text + "{% endraw %}"
		}
	}
	p.template, err = c.translateAll(p.source, nil)
	return err
}

// affix returns Nunjucks for the tests' prefix or suffix.
func (c *converter) affix(key string) string {
	if shared := c.sharedOption(key); shared != nil {
		return shared.String()
	}
	source := ""
	for _, each := range c.cases {
		if own := each.test.get("options", key); own != nil {
			source = "{{__" + key + "}}"
			text, err := render(own.String(), each.vars)
			if err != nil {
				c.notConverted(own, "%v", err)
				each.unsound = own
			}
			each.vars.set("__"+key, textNode(own.Place, text))
		}
	}
	return source
}

// renderFor returns the text that promptfoo gives a provider for a case.
func (p prompt) renderFor(vars *node) (string, error) {
	filled, err := renderAll(p.source, vars)
	if err != nil || filled.is(kindText) {
		return filled.String(), err
	}
	return filled.json(twoSpaces), nil
}

// forModel returns the prompt as an arm's key, unless only a bridge can send it.
func (c *converter) forModel(p prompt) (_ target.Prompt, ok bool) {
	if p.function != nil {
		return target.Prompt{}, false
	}
	template := p.template
	if template.is(kindText) && strings.HasPrefix(strings.TrimSpace(p.source.text), "- role:") {
		messages, err := parseYAML(p.at.File, p.source.text)
		if err == nil {
			template, _ = c.translateAll(messages.placedAt(p.at.Place), nil)
		}
	}
	if template.is(kindText) {
		for _, each := range c.cases {
			if text, _ := p.renderFor(each.vars); parseJSON(textNode(p.at.Place, text)).is(kindList) {
				return target.Prompt{}, false // promptfoo sends such text as chat messages
			}
		}
		return target.Prompt{Text: showingCase(template.text, template)}, true
	}
	var messages []target.PromptMessage
	for _, message := range template.list() {
		role := message.get("role").String()
		if len(message.keys) != 2 || !message.get("content").is(kindText) || role != "system" && role != "user" && role != "assistant" {
			return target.Prompt{}, false
		}
		messages = append(messages, target.PromptMessage{Role: role, Content: message.get("content").text})
	}
	last := len(messages) - 1
	if last < 0 || messages[last].Role != "user" {
		return target.Prompt{}, false
	}
	messages[last].Content = showingCase(messages[last].Content, template)
	return target.Prompt{Messages: messages}, true
}

// showingCase keeps assay from sending the input after a prompt that names no variable.
func showingCase(text string, whole *node) string {
	if strings.Contains(whole.json(), "{{input.") {
		return text
	}
	return text + "{{^input}}{{/input}}"
}
