package target

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/text/disk"
	"github.com/assay-eval/assay/internal/text/tmpl"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// Prompt is a template for the user's message, or a list of chat messages.
type Prompt struct {
	Text     string
	Messages []PromptMessage
}

// PromptMessage is one message of a chat prompt.
type PromptMessage struct {
	Role    string `json:"role" jsonschema:"Who speaks: system, user or assistant."`
	Content string `json:"content" jsonschema:"A template for the message."`
}

// IsZero reports whether no prompt was given.
func (p Prompt) IsZero() bool { return p.Text == "" && len(p.Messages) == 0 }

// Alternatives lists the shapes that a prompt may have.
func (Prompt) Alternatives() []any { return []any{"", []PromptMessage{}} }

// UnmarshalJSONFrom implements [json.UnmarshalerFrom].
func (p *Prompt) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	*p = Prompt{}
	if dec.PeekKind() == '[' {
		return json.UnmarshalDecode(dec, &p.Messages)
	}
	return json.UnmarshalDecode(dec, &p.Text)
}

// MarshalJSONTo implements [json.MarshalerTo].
func (p Prompt) MarshalJSONTo(enc *jsontext.Encoder) error {
	if len(p.Messages) > 0 {
		return json.MarshalEncode(enc, p.Messages)
	}
	return json.MarshalEncode(enc, p.Text)
}

// readPrompt loads a prompt file. Text loses its byte-order mark, carriage
// returns and last newline, so that it is the same prompt from any editor.
func readPrompt(dir, name string) (Prompt, error) {
	text, err := disk.ReadText(disk.Resolve(dir, name))
	if errors.Is(err, os.ErrNotExist) {
		return Prompt{}, fmt.Errorf("there is no file %s: write its path relative to the project folder", name)
	}
	if err != nil {
		return Prompt{}, err
	}
	var prompt Prompt
	if slices.Contains([]string{".json", ".yaml", ".yml"}, strings.ToLower(filepath.Ext(name))) {
		_, err = yamlfile.Parse(name, []byte(text), &prompt)
	} else {
		prompt.Text = strings.TrimSuffix(text, "\n")
		if err = tmpl.RefuseJinja(text); err != nil {
			err = fmt.Errorf("%s: %w", name, err)
		}
	}
	if err == nil && prompt.IsZero() {
		err = fmt.Errorf("%s is empty", name)
	}
	return prompt, err
}

// script is a prompt, ready to fill.
type script struct {
	messages  []PromptMessage
	templates []*tmpl.Template
	used      uses
}

var promptRoles = []string{"system", "user", "assistant"}

// compilePrompt joins the system message and the prompt, whose key is named in errors.
func compilePrompt(system string, prompt Prompt, key string) (*script, error) {
	s := &script{used: uses{}}
	var faults []error
	if system != "" {
		faults = append(faults, yamlfile.At(s.add("system", system), "system"))
	}
	if name, ok := strings.CutPrefix(prompt.Text, "file://"); ok && !strings.Contains(name, "{{") {
		faults = append(faults, yamlfile.At(fmt.Errorf("this text would be sent as it is: to read the file, write prompt_file: %s", name), key))
	} else if prompt.Text != "" {
		faults = append(faults, yamlfile.At(s.add("user", prompt.Text), key))
	}
	for i, message := range prompt.Messages {
		faults = append(faults, yamlfile.At(s.add(message.Role, message.Content), key, strconv.Itoa(i)))
	}
	// A prompt that shows nothing of the case is an instruction, and the input follows it.
	showsCase := s.used["input"] || s.used["messages"] || s.used["history"] || s.used["contexts"] || s.used["fixtures"]
	if !showsCase || s.lastUser() < 0 {
		faults = append(faults, s.add("user", "{{input}}"))
	}
	return s, errors.Join(faults...)
}

func (s *script) add(role, content string) error {
	if !slices.Contains(promptRoles, role) {
		return fmt.Errorf("unknown role %q%s", role, yamlfile.Choices(role, promptRoles))
	}
	template, err := s.used.parse(content)
	s.messages, s.templates = append(s.messages, PromptMessage{role, content}), append(s.templates, template)
	return err
}

func (s *script) lastUser() int {
	for i, message := range slices.Backward(s.messages) {
		if message.Role == "user" {
			return i
		}
	}
	return -1
}

// showsHistory reports whether the prompt lays out the conversation itself. It
// is then filled afresh for each turn, and nothing else is sent.
func (s *script) showsHistory() bool { return s.used["history"] || s.used["messages"] }

// render fills the prompt. The earlier turns go before its last user message,
// and the attachments after it.
func (s *script) render(talk *conversation) ([]evidence.Step, error) {
	vars, last := talk.vars(s.used), s.lastUser()
	steps := make([]evidence.Step, 0, len(s.templates)+len(talk.steps))
	for i, template := range s.templates {
		text, err := template.Render(vars)
		if err != nil {
			return nil, err
		}
		if i == last && !s.showsHistory() {
			steps = append(steps, talk.history()...)
		}
		steps = append(steps, evidence.Step{Kind: evidence.StepKind(s.messages[i].Role), Text: text})
		if i == last {
			steps = append(steps, talk.steps[talk.earlier+1:]...)
		}
	}
	return steps, nil
}

// String returns a lone user message as it is, and several with their roles.
func (s *script) String() string {
	if len(s.messages) == 1 {
		return s.messages[0].Content
	}
	paragraphs := make([]string, len(s.messages))
	for i, message := range s.messages {
		paragraphs[i] = message.Role + ": " + message.Content
	}
	return strings.Join(paragraphs, "\n\n")
}
