package promptfoo

import (
	"cmp"
	"errors"
	"net/http"
	"regexp"
	"strings"

	"github.com/assay-eval/assay/internal/adapter/target"
)

// memberPath matches JavaScript that only picks a member, such as json.choices[0].text.
var memberPath = regexp.MustCompile(`^(json|output)((?:\.[A-Za-z_]\w*|\[\d+\])*);?$`)

// planService plans to call a service directly, unless JavaScript has to read its reply.
func (c *converter) planService(planned *plannedArm, p provider, sent prompt) error {
	if sent.function != nil {
		return errors.New("a prompt function is not converted for an HTTP service")
	}
	const known = "url method headers body queryParams transformResponse responseParser maxRetries stateful timeout validateStatus"
	if c.otherKeys(p.config, "an HTTP provider", known) != nil {
		return errors.New("its request or reply would not be the same")
	}
	service, err := c.requestOf(p, sent)
	if err != nil {
		return err
	}
	c.changed(cmp.Or(p.config.get("validateStatus"), p.at), "a reply whose HTTP status is not 2xx cannot pass, where promptfoo may judge its body")
	reader := cmp.Or(p.config.get("transformResponse"), p.config.get("responseParser"), textNode(p.at.Place, "({output: json || text})"))
	picked := memberPath.FindStringSubmatch(strings.TrimSpace(reader.String()))
	// promptfoo looks into an object for output and error, so only a last member that is named like text is picked directly.
	if picked != nil && picked[1] == "json" && textMember.MatchString(picked[2]) {
		direct := *service
		direct.AnswerPath = "$" + picked[2]
		if (target.Spec{HTTP: &direct}).Validate() == nil {
			planned.service = &direct
		}
	}
	transform, err := c.codeOf(reader)
	planned.bridged.HTTP, planned.bridged.TransformResponse = service, &transform
	return err
}

var textMember = regexp.MustCompile(`(?i)(answer|reply|response|content|text|message|output|completion)$`)

func (c *converter) requestOf(p provider, sent prompt) (*target.HTTP, error) {
	address := cmp.Or(p.config.get("url").String(), p.id)
	for name, value := range p.config.get("queryParams").members {
		separator := "?"
		if strings.Contains(address, "?") {
			separator = "&"
		}
		address += separator + name + "=" + value.String()
	}
	url, err := c.translate(textNode(p.at.Place, address), &sent)
	if err != nil {
		return nil, err
	}
	service := &target.HTTP{URL: url, Method: strings.ToUpper(cmp.Or(p.config.get("method").String(), "GET")), Headers: map[string]string{}}
	isJSON := !p.config.get("body").is(kindText)
	for name, value := range p.config.get("headers").members {
		if service.Headers[name], err = c.translate(textNode(p.at.Place, value.String()), &sent); err != nil {
			return nil, err
		}
		if strings.EqualFold(name, "Content-Type") {
			isJSON = strings.Contains(value.String(), "json")
		}
	}
	body, err := c.loadAll(p.config.get("body"))
	if err != nil || body == nil || service.Method == http.MethodGet {
		return service, err
	}
	if !isJSON {
		return nil, errors.New("its body is not JSON: write the request under an arm's http")
	}
	body, err = c.bodyOf(body, sent)
	service.Body = valueOf(body)
	return service, err
}

// bodyOf returns the template of a JSON body. Where promptfoo would read a filled text
// as JSON, the whole body is worked out for each case.
func (c *converter) bodyOf(body *node, sent prompt) (*node, error) {
	if body.is(kindText) {
		body = cmp.Or(c.withVariables(parseJSON(body)), body)
	}
	fill := func(vars *node) (_ *node, restructured bool, err error) {
		filled, err := renderAll(body, vars)
		if body.is(kindText) && err == nil && parseJSON(filled) == nil {
			filled, err = renderAll(body, escapedForJSON(vars))
		}
		return filled.mapTexts("", func(_ string, text *node) *node {
			data := parseJSON(text)
			restructured = restructured || data != nil
			return cmp.Or(data, text)
		}), restructured, err
	}
	for _, each := range c.cases {
		vars, err := requestVars(each, &sent)
		if err != nil {
			return nil, err
		}
		if _, restructured, _ := fill(vars); !restructured {
			continue
		}
		if strings.Contains(body.json(), "${") {
			return nil, errors.New("its body is computed and also holds a variable of the environment")
		}
		tag, err := c.workOut(body, body.json(), &sent, func(vars *node) (*node, error) {
			filled, _, err := fill(vars)
			return filled, err
		})
		return textNode(body.Place, tag), err
	}
	return c.translateAll(body, &sent)
}

// escapedForJSON makes each text fit between the quotes of a JSON string.
func escapedForJSON(vars *node) *node {
	return vars.mapTexts("", func(_ string, text *node) *node {
		quoted := text.json()
		return textNode(text.Place, quoted[1:len(quoted)-1])
	})
}
