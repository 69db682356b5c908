package model

import (
	"net/url"
	"regexp"
	"strings"
)

// bedrockKeyVariable is where Amazon's own libraries look for a bearer key.
const bedrockKeyVariable = "AWS_BEARER_TOKEN_BEDROCK"

var bedrockHost = regexp.MustCompile(`^bedrock-(mantle\.[a-z0-9-]+\.api\.aws|runtime\.[a-z0-9-]+\.amazonaws\.com)$`)

// isBedrock reports whether an address is one of Amazon Bedrock's, which serve
// OpenAI's and Anthropic's formats for a bearer key.
func isBedrock(base *url.URL) bool {
	return base.Scheme == "https" && bedrockHost.MatchString(strings.ToLower(base.Hostname()))
}
