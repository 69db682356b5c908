package promptfoo

import (
	"cmp"
	"errors"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/shell"

	"github.com/assay-eval/assay/internal/adapter/subprocess"
	"github.com/assay-eval/assay/internal/adapter/target"
	"github.com/assay-eval/assay/internal/model"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/text/disk"
)

// provider is an entry of a config's providers, with variables in place of its secrets.
type provider struct {
	at        *node
	id, label string
	config    *node
}

// shown is the ID without the arguments of a command, or the path of an address.
func (p provider) shown() string { return regexp.MustCompile(`^[^\s?]*`).FindString(p.id) }

// bridgeArm is the options of an arm that a bridge runs. It has one prompt and one thing to call.
type bridgeArm struct {
	ID    string `json:"id"`
	Label string `json:"label,omitempty"`

	Prompt string `json:"prompt,omitempty"`
	// PromptJSON is a list or an object of templates. It is text so that its keys keep their order.
	PromptJSON     string `json:"prompt_json,omitempty"`
	PromptFunction *code  `json:"prompt_function,omitzero"`
	PromptConfig   *node  `json:"prompt_config,omitzero"`

	Provider *code        `json:"provider,omitzero"`
	Exec     []string     `json:"exec,omitempty"`
	Model    *model.Spec  `json:"model,omitzero"`
	HTTP     *target.HTTP `json:"http,omitzero"`
	Config   *node        `json:"config,omitzero"`
	// Folder is the config's, in which a command runs.
	Folder string `json:"folder,omitempty"`

	TransformResponse *code  `json:"transform_response,omitzero"`
	Transforms        []code `json:"transforms,omitempty"`
}

// convertArms adds an arm for each provider with each prompt.
func (c *converter) convertArms() {
	prompts := c.convertPrompts()
	written := cmp.Or(c.root.get("providers"), c.root.get("targets"))
	if len(written.list()) == 0 {
		c.notConverted(c.root, "there is no provider: add an arm")
	}
	for _, entry := range written.list() {
		providers, err := c.readProviders(entry)
		if err != nil {
			c.notConverted(entry, "this provider is left out: %v", err)
		}
		for _, p := range providers {
			c.addArms(p, prompts)
		}
	}
}

func (c *converter) addArms(p provider, prompts []prompt) {
	if p.at.get("id") != nil {
		c.otherKeys(p.at, "a provider", "id label config transform prompts env delay")
	}
	if delay := p.at.get("delay"); delay.truthy() {
		c.changed(delay, "delay is left out: give the model a requests_per_minute")
	}
	if env := p.at.get("env"); env != nil {
		c.changed(env, "a provider's env is not copied, except for its address: set the variables in the environment")
	}
	chosen := slices.DeleteFunc(slices.Clone(prompts), func(each prompt) bool { return !p.takes(each) })
	if len(chosen) == 0 && len(prompts) > 0 {
		c.notConverted(p.at, "the provider %s is left out, since its list of prompts names none", p.shown())
	}
	for _, each := range chosen {
		spec, name, err := c.armOf(p, each)
		if err == nil {
			err = spec.Validate()
		}
		if err != nil {
			c.notConverted(p.at, "the provider %s is left out: %v", p.shown(), err)
			continue
		}
		name = cmp.Or(p.label, name)
		if len(prompts) > 1 {
			name += "-" + each.name
		}
		c.arms = append(c.arms, project.Entry[target.Spec]{Name: uniqueName(name, append(c.arms.Names(), "baseline")), Spec: spec})
	}
}

func (p provider) takes(each prompt) bool {
	return p.at.get("prompts") == nil || slices.ContainsFunc(p.at.get("prompts").list(), func(wanted *node) bool {
		prefix, isPattern := strings.CutSuffix(wanted.String(), "*")
		return each.label == prefix || strings.HasPrefix(each.label, prefix+":") || isPattern && strings.HasPrefix(each.label, prefix)
	})
}

// readProviders returns the provider that an entry describes, or those of the file that it names.
func (c *converter) readProviders(entry *node) (providers []provider, err error) {
	entries := []*node{entry}
	if isFileReference(entry) && isData(entry.text) {
		loaded, err := c.load(entry)
		if err != nil {
			return nil, err
		}
		entries = loaded.list()
	}
	for _, one := range entries {
		id := cmp.Or(one.get("id"), one)
		if one.is(kindObject) && len(one.keys) == 1 && one.items[0].is(kindObject) { // the ID is the key
			id, one = textNode(one.Place, one.keys[0]), one.items[0]
		}
		config, err := c.load(one.get("config"))
		if err != nil {
			return nil, err
		}
		if !id.is(kindText) {
			return nil, errors.New("it has no id")
		}
		p := provider{at: one, id: c.withVariables(id).text, label: one.get("label").String()}
		p.config = c.providerConfig(p.id, config)
		providers = append(providers, p)
	}
	return providers, nil
}

// providerConfig leaves a model's own apiKey for [converter.connect], which knows the variable for it.
func (c *converter) providerConfig(id string, config *node) *node {
	key := config.get("apiKey")
	family, _, _ := strings.Cut(id, ":")
	if _, isModel := services[family]; !isModel || key == nil || hasTags(key.String()) {
		return c.withVariables(config)
	}
	config = merged(config)
	config.set("apiKey", nil)
	config = c.withVariables(config)
	config.set("apiKey", key)
	return config
}

var httpProvider = regexp.MustCompile(`^https?($|:)`)

// armOf returns an arm, and a name for it.
func (c *converter) armOf(p provider, each prompt) (_ target.Spec, name string, err error) {
	arm := bridgeArm{ID: p.shown(), Label: p.label, PromptFunction: each.function, PromptConfig: c.withVariables(each.config)}
	if each.template.is(kindText) {
		arm.Prompt = each.template.text
	} else if each.template != nil {
		arm.PromptJSON = each.template.json()
	}
	for _, written := range []*node{p.at.get("transform"), c.armTransform} {
		if written != nil {
			transform, err := c.codeOf(written)
			if err != nil {
				return target.Spec{}, "", err
			}
			arm.Transforms, c.objectOutputs = append(arm.Transforms, transform), true
		}
	}
	script := strings.TrimPrefix(p.id, "python:")
	file, _ := c.resolve(script)
	switch {
	case p.id == "echo":
		return c.throughNode(arm), p.id, nil
	case httpProvider.MatchString(p.id):
		spec, err := c.httpArm(p, each, arm)
		return spec, "service", err
	case strings.HasPrefix(p.id, "exec:"):
		arm.Exec, err = shell.Fields(strings.TrimPrefix(p.id, "exec:"), func(name string) string { return "$" + name })
		arm.Config, arm.Folder = p.config, c.relative(c.base)
		return c.throughNode(arm), "command", err
	case isPython(file) || isJavaScript(file):
		spec, err := c.functionArm(script, p, arm)
		return spec, disk.Stem(file), err
	}
	p.config = merged(p.config, arm.PromptConfig)
	return c.modelArm(p, each, arm)
}

func (c *converter) functionArm(script string, p provider, arm bridgeArm) (target.Spec, error) {
	function, err := c.codeIn(script)
	if err != nil {
		return target.Spec{}, err
	}
	if arm.Config, err = c.loadAll(p.config); err != nil {
		return target.Spec{}, err
	}
	arm.Provider, arm.Folder, c.objectOutputs = &function, c.relative(c.base), true
	if interpreter := p.config.get("pythonExecutable"); interpreter != nil {
		c.changed(interpreter, "pythonExecutable is not used: activate that environment, or name it as the arm's interpreter")
	}
	if isPython(function.File) && len(arm.Transforms) == 0 && arm.PromptFunction == nil {
		return target.Spec{Spec: subprocess.Spec{Python: pythonBridge + ":answer"}, Options: valueOf(map[string]bridgeArm{"arm": arm})}, nil
	}
	return c.throughNode(arm), nil
}

func (c *converter) modelArm(p provider, each prompt, arm bridgeArm) (_ target.Spec, name string, err error) {
	record, err := c.modelOf(p)
	if err != nil {
		return target.Spec{}, "", err
	}
	name = path.Base(record.Model)
	_, hasTools := record.Params["tools"]
	c.objectOutputs = c.objectOutputs || hasTools || strings.Contains(record.Params["response_format"].String(), `"json_schema"`)
	if sent, ok := c.forModel(each); ok && len(arm.Transforms) == 0 && !hasTools {
		return target.Spec{Model: c.addModel(name, record), Prompt: sent}, name, nil
	}
	if record.API == "responses" {
		return target.Spec{}, "", errors.New("tools, transforms and computed prompts are converted only for the chat API")
	}
	arm.Model = &record
	return c.throughNode(arm), name, nil
}

func (c *converter) throughNode(arm bridgeArm) target.Spec {
	c.usesNode = true
	return target.Spec{Spec: subprocess.Spec{JavaScript: nodeBridge + ":answer"}, Options: valueOf(map[string]bridgeArm{"arm": arm})}
}

var notInName = regexp.MustCompile(`[^\pL\d._]+`)

// uniqueName returns text as a name that is not among those taken.
func uniqueName(text string, taken []string) string {
	base := cmp.Or(strings.Trim(notInName.ReplaceAllString(strings.ToLower(text), "-"), "-."), "unnamed")
	name := base
	for n := 2; slices.Contains(taken, name); n++ {
		name = base + "-" + strconv.Itoa(n)
	}
	return name
}
