package promptfoo

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model"
	"github.com/assay-eval/assay/internal/project"
)

// service is a provider of models that speaks OpenAI's or Anthropic's format.
type service struct {
	// baseURL is empty for OpenAI's and Anthropic's own, and where the config must give it.
	baseURL, keyVariable string
	// urlVariables are those of the config's env that give another address.
	urlVariables string
}

var services = map[string]service{
	"openai":      {"", "OPENAI_API_KEY", "OPENAI_API_BASE_URL OPENAI_BASE_URL"},
	"anthropic":   {"", "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"},
	"azure":       {"", "AZURE_API_KEY", "AZURE_API_BASE_URL AZURE_API_HOST"},
	"azureopenai": {"", "AZURE_API_KEY", "AZURE_API_BASE_URL AZURE_API_HOST"},
	"google":      {"https://generativelanguage.googleapis.com/v1beta/openai", "GOOGLE_API_KEY", ""},
	"ollama":      {"http://localhost:11434", "", "OLLAMA_BASE_URL"},
	"litellm":     {"http://localhost:4000", "LITELLM_API_KEY", "LITELLM_API_BASE"},
	"localai":     {"http://localhost:8080/v1", "", "LOCALAI_BASE_URL"},
	"openrouter":  {"https://openrouter.ai/api/v1", "OPENROUTER_API_KEY", ""},
	"groq":        {"https://api.groq.com/openai/v1", "GROQ_API_KEY", ""},
	"mistral":     {"https://api.mistral.ai/v1", "MISTRAL_API_KEY", "MISTRAL_API_BASE_URL"},
	"deepseek":    {"https://api.deepseek.com/v1", "DEEPSEEK_API_KEY", ""},
	"togetherai":  {"https://api.together.xyz/v1", "TOGETHER_API_KEY", ""},
	"xai":         {"https://api.x.ai/v1", "XAI_API_KEY", ""},
	"perplexity":  {"https://api.perplexity.ai", "PERPLEXITY_API_KEY", ""},
	"cerebras":    {"https://api.cerebras.ai/v1", "CEREBRAS_API_KEY", ""},
	"fireworks":   {"https://api.fireworks.ai/inference/v1", "FIREWORKS_API_KEY", ""},
	"nvidia":      {"https://integrate.api.nvidia.com/v1", "NVIDIA_API_KEY", ""},
}

var (
	modelID        = regexp.MustCompile(`^([a-z]+):(?:(chat|messages|responses|completion|embeddings?)(?::|$))?(.*)$`)
	otherModality  = regexp.MustCompile(`^(assistant|agents?|agents-api|image|video|realtime|live|moderation|transcription|speech|tts|codex[a-z-]*|claude-agent-sdk|claude-code|foundry-agent)(:|$)`)
	reasoningModel = regexp.MustCompile(`(^|/)(o[134]|gpt-[5-9])`)

	// sentParams go to a model under their own names, and renamedParams under others.
	sentParams = strings.Fields(`temperature max_tokens max_completion_tokens top_p top_k seed stop stop_sequences presence_penalty
		frequency_penalty reasoning_effort response_format verbosity service_tier user thinking tools tool_choice logit_bias`)
	renamedParams = map[string]string{
		"num_predict": "max_tokens", "maxOutputTokens": "max_tokens", "max_output_tokens": "max_tokens", "topP": "top_p", "stopSequences": "stop",
		"maxTokens": "max_tokens", "max_new_tokens": "max_tokens", "max_gen_len": "max_tokens",
	}
	connectionKeys = strings.Fields(`apiKey apiKeyEnvar apiKeyRequired apiBaseUrl apiHost apiVersion headers model omitDefaults showThinking maxRetries`)
)

// modelOf returns the record of a provider that is a model.
func (c *converter) modelOf(p provider) (model.Spec, error) {
	id := modelID.FindStringSubmatch(p.id)
	if id == nil || services[id[1]] == (service{}) || otherModality.MatchString(id[3]) || id[2] == "completion" && id[1] != "ollama" {
		return model.Spec{}, errors.New("it has no equal: add a model or an arm that calls it")
	}
	family, api := id[1], id[2]
	spec := model.Spec{Provider: "openai", Model: cmp.Or(id[3], p.config.get("model").String())}
	if family == "anthropic" {
		spec.Provider = family
	}
	if api == "responses" {
		spec.API = api
	}
	if family == "ollama" && api != "chat" && !strings.HasPrefix(api, "embedding") {
		c.changed(p.at, "Ollama is sent the prompt as a chat message")
	}
	if err := c.connect(&spec, family, p); err != nil {
		return spec, err
	}
	if !strings.HasPrefix(api, "embedding") {
		spec.Params = c.paramsOf(family, spec.Model, p.config)
	}
	return spec, spec.Validate()
}

var bedrockID = regexp.MustCompile(`^bedrock:(?:converse:|completion:)?((?:arn:|[a-z0-9-]+\.).+)$`)

// bedrockModel returns a record that only a bridge can call, through the Converse API.
func (c *converter) bedrockModel(p provider) (*model.Spec, error) {
	id := bedrockID.FindStringSubmatch(p.id)
	if id == nil || strings.Contains(p.id, "embed") {
		return nil, errors.New("it has no equal: add a model or an arm that calls it")
	}
	spec := &model.Spec{Provider: "bedrock", Model: id[1], APIKeyEnv: "AWS_BEARER_TOKEN_BEDROCK", Params: map[string]evidence.Value{}}
	region := cmp.Or(p.config.get("region").String(), "us-east-1")
	spec.BaseURL = cmp.Or(p.config.get("endpoint").String(), "https://bedrock-runtime."+region+".amazonaws.com")
	for key, value := range merged(p.config, p.config.get("interfaceConfig"), p.config.get("inferenceConfig")).members {
		name := cmp.Or(renamedParams[key], key)
		switch {
		case slices.Contains(strings.Fields("max_tokens temperature top_p stop stop_sequences"), name):
			spec.Params[name] = valueOf(value)
		case value != nil && !slices.Contains(strings.Fields(bedrockConnection), key):
			c.notConverted(value, "the setting %s is not sent to Bedrock", key)
		}
	}
	c.changed(p.at, "Bedrock is called through its Converse API, with an API key in %s and not with AWS credentials", spec.APIKeyEnv)
	return spec, nil
}

const bedrockConnection = "region endpoint profile apiKey accessKeyId secretAccessKey sessionToken anthropic_version interfaceConfig inferenceConfig"

// connect sets a record's address, key and headers.
func (c *converter) connect(spec *model.Spec, family string, p provider) error {
	from := services[family]
	address := cmp.Or(p.config.get("apiBaseUrl"), p.config.get("apiHost"))
	for variable := range strings.FieldsSeq(from.urlVariables) {
		address = cmp.Or(address, c.withVariables(cmp.Or(p.at.get("env", variable), c.root.get("env", variable))))
	}
	spec.BaseURL = strings.TrimSuffix(cmp.Or(address.String(), from.baseURL), "/")
	if address != nil && !strings.Contains(spec.BaseURL, "://") && !strings.HasPrefix(spec.BaseURL, "${") {
		spec.BaseURL = "https://" + spec.BaseURL
		if family == "openai" {
			spec.BaseURL += "/v1"
		}
	}
	switch {
	case family == "ollama":
		spec.BaseURL = strings.TrimSuffix(spec.BaseURL, "/v1") + "/v1"
	case strings.HasPrefix(family, "azure"):
		spec.BaseURL = cmp.Or(spec.BaseURL, "https://${AZURE_API_HOST}") + "/openai/v1"
		c.changed(p.at, "Azure is called through its v1 API, which takes no apiVersion")
	case family == "google":
		c.changed(p.at, "Gemini is called through its OpenAI-compatible API, with the key in GOOGLE_API_KEY")
	}

	key := p.config.get("apiKey")
	spec.APIKeyEnv = cmp.Or(p.config.get("apiKeyEnvar").String(), from.keyVariable)
	if variable := variableInValue.FindStringSubmatch(key.String()); variable != nil {
		spec.APIKeyEnv = variable[1]
	} else if isLocal(spec.BaseURL) && p.config.get("apiKeyEnvar") == nil {
		spec.APIKeyEnv = ""
		if key != nil {
			c.changed(key, "apiKey is not copied: if this local server checks it, name a variable that holds it under api_key_env")
		}
	} else if key != nil {
		c.changed(key, "apiKey is not copied, since it may be a secret: put it in the variable %s", spec.APIKeyEnv)
	}
	for name, value := range p.config.get("headers").members {
		if hasTags(value.String()) {
			return fmt.Errorf("its header %s is a template", name)
		}
		if spec.Headers == nil {
			spec.Headers = map[string]string{}
		}
		spec.Headers[name] = value.String()
	}
	return nil
}

var localAddress = regexp.MustCompile(`^http://(localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\]|host\.docker\.internal)([:/]|$)`)

func isLocal(address string) bool { return localAddress.MatchString(address) }

// paramsOf returns what promptfoo sends with each call, its own defaults included.
func (c *converter) paramsOf(family, name string, config *node) map[string]evidence.Value {
	params := map[string]evidence.Value{}
	reasons := reasoningModel.MatchString(name)
	if family != "google" && family != "ollama" && !reasons && !config.get("omitDefaults").truthy() && config.get("thinking") == nil {
		params["temperature"], params["max_tokens"] = valueOf(0), valueOf(1024)
	}
	for key, value := range merged(config, config.get("generationConfig")).members {
		loaded, err := c.loadAll(value)
		switch {
		case value == nil || slices.Contains(connectionKeys, key) || key == "passthrough" || key == "generationConfig":
		case err != nil:
			c.notConverted(value, "the setting %s is not sent: %v", key, err)
		case hasTemplates(loaded):
			c.notConverted(value, "the setting %s is not sent, since it is computed", key)
		case reasons && (key == "max_tokens" || key == "temperature" && !strings.Contains(name, "gpt-6")):
			c.changed(value, "%s is not sent to a reasoning model, as it is not by promptfoo", key)
		case slices.Contains(sentParams, key) || renamedParams[key] != "":
			params[cmp.Or(renamedParams[key], key)] = valueOf(loaded)
		case key == "reasoning" && loaded.get("effort") != nil && len(loaded.keys) == 1:
			params["reasoning_effort"] = valueOf(loaded.get("effort"))
		case family == "ollama" && key == "format" && loaded.String() == "json":
			params["response_format"] = valueOf(map[string]string{"type": "json_object"})
		case family == "ollama" && key == "think" && !loaded.truthy():
			params["reasoning_effort"] = evidence.Text("none")
		default:
			c.notConverted(value, "the setting %s is not sent: if the server takes it, add it to the model's params", key)
		}
	}
	if _, ok := params["max_completion_tokens"]; ok {
		delete(params, "max_tokens")
	}
	for key, value := range config.get("passthrough").members {
		params[key] = valueOf(value)
	}
	return params
}

// hasTemplates reports whether a setting holds a template or names code.
func hasTemplates(setting *node) (found bool) {
	setting.mapTexts("", func(_ string, text *node) *node {
		found = found || hasTags(text.text) || isFileReference(text)
		return text
	})
	return found
}

// addModel returns the name of a record, which it adds unless an equal one is there.
func (c *converter) addModel(name string, spec model.Spec) string {
	for _, entry := range c.models {
		if valueOf(entry.Spec) == valueOf(spec) {
			return entry.Name
		}
	}
	name = uniqueName(name, c.models.Names())
	c.models = append(c.models, project.Entry[model.Spec]{Name: name, Spec: spec})
	return name
}
