package promptfoo

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/text/secret"
)

type runSettings struct {
	Concurrency int    `json:"concurrency"`
	Repeats     int    `json:"repeats,omitzero"`
	RubricModel string `json:"rubric_model,omitempty"`
}

// convertSettings accounts for each key at the top of the config.
func (c *converter) convertSettings() {
	c.run.Concurrency = 4 // promptfoo's default
	for key, value := range c.root.members {
		if !value.truthy() {
			continue
		}
		switch key {
		case "description", "prompts", "providers", "targets", "tests", "scenarios", "defaultTest", "assertionTemplates", "definitions":
		case "evaluateOptions", "commandLineOptions":
			c.convertRunOptions(value)
		case "env":
			for name, setting := range value.members {
				if changesTests.MatchString(name) && setting.truthy() {
					c.notConverted(setting, "%s has no equal", name)
				}
			}
			c.changed(value, "env is not copied, except into the addresses and settings that name it: put keys, and what your code reads, in the environment")
		case "redteam":
			c.notConverted(value, "redteam makes up attacks, which assay does not")
		case "extensions":
			c.notConverted(value, "extensions are not run: an environment's setup and teardown can do their work")
		case "nunjucksFilters", "derivedMetrics", "tracing":
			c.notConverted(value, "%s has no equal", key)
		case "outputPath", "sharing", "writeLatestResults", "tags", "metadata":
			c.changed(value, "%s is left out: results stay in the project's store, from where they can be exported", key)
		default:
			if !strings.HasPrefix(key, "$") && !strings.HasPrefix(key, "x-") {
				c.changed(value, "%s is left out: it is no key of promptfoo's either", key)
			}
		}
	}
}

// changesTests matches the variables with which promptfoo reads prompts or tests in another way.
var changesTests = regexp.MustCompile(`^PROMPTFOO_(DISABLE_(TEMPLATING|VAR_EXPANSION|JSON_AUTOESCAPE|OBJECT_STRINGIFY)|CSV_DELIMITER|PROMPT_SEPARATOR)$`)

func (c *converter) convertRunOptions(options *node) {
	for key, value := range options.members {
		n := value.number()
		switch {
		case key == "maxConcurrency" && n != nil && *n >= 1:
			c.run.Concurrency = int(*n)
		case key == "repeat" && n != nil && *n >= 1:
			c.run.Repeats = int(*n)
		case key == "grader" || !value.truthy() && key != "cache" || value == nil:
		case key == "cache":
			if !value.truthy() {
				c.changed(value, "a model's answers are reused until the case or the arm changes, or a fresh run is asked for")
			}
		case key == "delay":
			c.changed(value, "delay is left out: give the model a requests_per_minute")
		case key == "timeoutMs" || key == "maxEvalTimeMs":
			c.changed(value, "%s is left out: give the arm or the model a timeout", key)
		case slices.Contains(strings.Fields("showProgressBar progressBar verbose table write share output outputPath tableCellMaxLength"), key):
			c.changed(value, "%s is left out: it only says how promptfoo shows results", key)
		default:
			c.notConverted(value, "the option %s has no equal", key)
		}
	}
}

var (
	envTag          = regexp.MustCompile(`\{\{\s*env(?:\.(\w+)|\[['"](\w+)['"]\])\s*(?:\|\s*default\(\s*['"]([^'"]*)['"]\s*(?:,\s*true\s*)?\)\s*|or\s+['"]([^'"]*)['"]\s*)?\}\}`)
	urlCredential   = regexp.MustCompile(`([?&]([\w-]+)=)([^&]+)`)
	urlPassword     = regexp.MustCompile(`(://[^/:@]*:)([^/@]+)@`)
	authScheme      = regexp.MustCompile(`(?i)^(bearer|basic|token) +`)
	notInVariable   = regexp.MustCompile(`\W+`)
	variableInValue = regexp.MustCompile(`^\$\{(\w+)\}$`)
)

// withVariables returns a provider's settings with ${NAME} for each {{env.NAME}},
// and in place of each credential that is written out.
func (c *converter) withVariables(settings *node) *node {
	return settings.mapTexts("", func(key string, text *node) *node {
		value := envTag.ReplaceAllStringFunc(text.text, func(tag string) string {
			parts := envTag.FindStringSubmatch(tag)
			name, fallback := cmp.Or(parts[1], parts[2]), cmp.Or(parts[3], parts[4])
			if given := c.root.get("env", name); given != nil && !secret.NamesCredential(name) && !hasTags(given.String()) {
				return given.String()
			}
			if fallback != "" && !secret.NamesCredential(name) {
				c.changed(text, "%s is no longer read: its default is written in its place", name)
				return fallback
			}
			return "${" + name + "}"
		})
		return textNode(text.Place, c.withoutCredentials(key, textNode(text.Place, value)))
	})
}

// credentialSetting is narrower than [secret.NamesCredential], since what it matches is removed.
var credentialSetting = regexp.MustCompile(`(?i)((api|access|secret|private|subscription|auth|functions|license)[_-]?key|^key|token|secret|password|authorization|cookie)$`)

func (c *converter) withoutCredentials(key string, text *node) string {
	replace := func(name, value string) string {
		if value == "" || strings.Contains(value, "${") || hasTags(value) {
			return value
		}
		variable := strings.ToUpper(notInVariable.ReplaceAllString(name, "_"))
		c.changed(text, "the value of %s is not copied, since it may be a secret: put it in the variable %s", name, variable)
		return "${" + variable + "}"
	}
	const shortestKey = 16 // a shorter "key" is the name of something
	if credentialSetting.MatchString(key) && (key != "key" || len(text.text) >= shortestKey) {
		scheme := authScheme.FindString(text.text)
		return scheme + replace(key, text.text[len(scheme):])
	}
	value := text.text
	if strings.Contains(value, "://") {
		value = urlCredential.ReplaceAllStringFunc(value, func(match string) string {
			if parts := urlCredential.FindStringSubmatch(match); secret.NamesCredential(parts[2]) {
				return parts[1] + replace(parts[2], parts[3])
			}
			return match
		})
		value = urlPassword.ReplaceAllStringFunc(value, func(match string) string {
			parts := urlPassword.FindStringSubmatch(match)
			return parts[1] + replace("url_password", parts[2]) + "@"
		})
	}
	if secret.Scrub(value) != value {
		return replace(key+"_secret", value)
	}
	return value
}
