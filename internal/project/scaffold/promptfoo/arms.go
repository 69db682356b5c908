package promptfoo

import (
	"cmp"
	"errors"
	"fmt"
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

	// Others stand in for this one in the cases whose tests have their own provider.
	Others map[string]bridgeArm `json:"others,omitempty"`
	// Tells has the arm keep, for assertions, whether its output was an object ("type"), or its prompt and reply too ("reply").
	Tells string `json:"tells,omitempty"`
}

// plannedArm is an arm before it is known whether assertions need a bridge to run it.
type plannedArm struct {
	name    string
	bridged bridgeArm
	// prompt or service is set if the arm can do without a bridge.
	prompt  *target.Prompt
	service *target.HTTP
	// takes reports whether a test's own lists of providers and prompts allow the arm.
	takes func(test *node) bool
}

// mayGiveObject reports whether promptfoo could hand assertions an object for the arm's output.
func (a bridgeArm) mayGiveObject() bool {
	if a.Model != nil && len(a.Transforms)+len(a.Others) == 0 {
		_, hasTools := a.Model.Params["tools"]
		return hasTools || strings.Contains(a.Model.Params["response_format"].String(), `"json_schema"`)
	}
	return a.HTTP != nil || a.Provider != nil || len(a.Transforms)+len(a.Others) > 0
}

// convertArms adds an arm for each provider with each prompt.
func (c *converter) convertArms() {
	prompts := c.convertPrompts()
	written := cmp.Or(c.root.get("providers"), c.root.get("targets"))
	if len(written.list()) == 0 {
		c.notConverted(c.root, "there is no provider: add an arm")
	}
	var planned []plannedArm
	for _, entry := range written.list() {
		providers, err := c.readProviders(entry)
		if err != nil {
			c.notConverted(entry, "this provider is left out: %v", err)
		}
		for _, p := range providers {
			planned = append(planned, c.planArms(p, prompts)...)
		}
	}
	planned = c.routeCases(planned)
	if len(c.scripted) > 0 && slices.ContainsFunc(planned, func(arm plannedArm) bool { return arm.bridged.mayGiveObject() }) {
		c.armsTell = cmp.Or(c.armsTell, "type")
	}
	for _, arm := range planned {
		c.arms = append(c.arms, project.Entry[target.Spec]{Name: uniqueName(arm.name, append(c.arms.Names(), "baseline")), Spec: c.specOf(arm)})
	}
}

// specOf calls a model or a service directly where it can.
func (c *converter) specOf(planned plannedArm) target.Spec {
	arm := planned.bridged
	arm.Tells = c.armsTell
	onlyCalls := len(arm.Transforms)+len(arm.Others) == 0 && arm.PromptFunction == nil && !c.hasGivenOutputs
	switch {
	case onlyCalls && arm.Tells == "" && planned.prompt != nil:
		return target.Spec{Model: c.addModel(path.Base(arm.Model.Model), *arm.Model), Prompt: *planned.prompt}
	case onlyCalls && arm.Tells == "" && planned.service != nil:
		return target.Spec{HTTP: planned.service}
	}
	spec := target.Spec{Options: subprocess.Options{Value: valueOf(map[string]bridgeArm{"arm": arm})}}
	if onlyCalls && arm.Provider != nil && isPython(arm.Provider.File) {
		spec.Python = pythonBridge + ":answer"
		return spec
	}
	c.usesNode, spec.JavaScript = true, nodeArms+":answer"
	// With none of the user's files to call, all that a model is sent is in the options, so its answers can be reused.
	if arm.Model != nil && !strings.Contains(spec.Options.String(), `"file":`) && len(arm.Others) == 0 {
		spec.Sources = []string{nodeArms}
	}
	return spec
}

func (c *converter) planArms(p provider, prompts []prompt) (planned []plannedArm) {
	if p.at.get("id") != nil {
		c.otherKeys(p.at, "a provider", "id label config transform prompts env delay")
	}
	if delay := p.at.get("delay"); delay.truthy() {
		c.changed(delay, "delay is left out: give the model a requests_per_minute")
	}
	if env := p.at.get("env"); env != nil {
		c.changed(env, "a provider's env is not copied, except for its address: set the variables in the environment")
	}
	chosen := slices.DeleteFunc(slices.Clone(prompts), func(each prompt) bool { return !allows(p.at.get("prompts"), each.names()...) })
	if len(chosen) == 0 && len(prompts) > 0 {
		c.notConverted(p.at, "the provider %s is left out, since its list of prompts names none", p.shown())
	}
	for _, each := range chosen {
		arm, err := c.armOf(p, each)
		if err != nil {
			c.notConverted(p.at, "the provider %s is left out: %v", p.shown(), err)
			continue
		}
		arm.name, arm.bridged.Others = cmp.Or(p.label, arm.name), c.testsOwnArms(each)
		if len(prompts) > 1 {
			arm.name += "-" + each.name
		}
		arm.takes = func(test *node) bool {
			return allows(test.get("providers"), p.label, p.id) && allows(test.get("prompts"), each.names()...)
		}
		planned = append(planned, arm)
	}
	return planned
}

// onlyArm is armOf for a value that must describe one provider.
func (c *converter) onlyArm(written *node, sent prompt) (bridgeArm, error) {
	providers, err := c.readProviders(written)
	if err != nil || len(providers) != 1 {
		return bridgeArm{}, cmp.Or(err, errors.New("it is not one provider"))
	}
	arm, err := c.armOf(providers[0], sent)
	if err != nil {
		err = fmt.Errorf("%s: %w", providers[0].shown(), err)
	}
	arm.bridged.Transforms = nil // promptfoo applies only those of the config's own providers
	return arm.bridged, err
}

var httpProvider = regexp.MustCompile(`^https?($|:)`)

// armOf plans the arm that sends one prompt to one provider.
func (c *converter) armOf(p provider, each prompt) (planned plannedArm, err error) {
	arm := &planned.bridged
	*arm = bridgeArm{ID: p.shown(), Label: p.label, PromptFunction: each.function, PromptConfig: c.withVariables(each.config)}
	if each.template.is(kindText) {
		arm.Prompt = each.template.text
	} else if each.template != nil {
		arm.PromptJSON = each.template.json()
	}
	for _, written := range []*node{p.at.get("transform"), c.armTransform} {
		if written != nil {
			transform, err := c.codeOf(written)
			if err != nil {
				return planned, err
			}
			arm.Transforms = append(arm.Transforms, transform)
		}
	}
	script := strings.TrimPrefix(p.id, "python:")
	file, _ := c.resolve(script)
	switch {
	case p.id == "echo":
		planned.name = p.id
	case httpProvider.MatchString(p.id):
		planned.name = "service"
		err = c.planService(&planned, p, each)
	case strings.HasPrefix(p.id, "exec:"):
		planned.name = "command"
		arm.Exec, err = shell.Fields(strings.TrimPrefix(p.id, "exec:"), func(name string) string { return "$" + name })
		arm.Config, arm.Folder = p.config, c.relative(c.base)
	case strings.HasPrefix(p.id, "bedrock:"):
		arm.Model, err = c.bedrockModel(p)
		planned.name = "bedrock-" + p.id[strings.LastIndex(p.id, ".")+1:]
	case isPython(file) || isJavaScript(file):
		planned.name = disk.Stem(file)
		err = c.planFunction(arm, script, p)
	default:
		p.config = merged(p.config, arm.PromptConfig)
		err = c.planModel(&planned, p, each)
	}
	return planned, err
}

func (c *converter) planFunction(arm *bridgeArm, script string, p provider) error {
	function, err := c.codeIn(script)
	if err != nil {
		return err
	}
	if interpreter := p.config.get("pythonExecutable"); interpreter != nil {
		c.changed(interpreter, "pythonExecutable is not used: activate that environment, or name it as the arm's interpreter")
	}
	arm.Provider, arm.Folder = &function, c.relative(c.base)
	arm.Config, err = c.loadAll(p.config)
	return err
}

func (c *converter) planModel(planned *plannedArm, p provider, each prompt) error {
	record, err := c.modelOf(p)
	if err != nil {
		return err
	}
	planned.name, planned.bridged.Model = path.Base(record.Model), &record
	if _, hasTools := record.Params["tools"]; hasTools && record.API == "responses" {
		return errors.New("tools are converted only for the chat API")
	} else if hasTools {
		return nil
	}
	if sent, ok := c.forModel(each); ok && (target.Spec{Model: planned.name, Prompt: sent}).Validate() == nil {
		planned.prompt = &sent
	}
	return nil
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
