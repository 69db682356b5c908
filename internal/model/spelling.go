package model

// Spelling says how to write what a key of another tool's configuration means.
func (Spec) Spelling(key string) string {
	switch key {
	case "apiKey", "api_key", "apiKeyEnvar", "key":
		return "api_key_env: VARIABLE, and keep the key in that environment variable"
	case "apiBaseUrl", "api_base", "apiHost", "url", "endpoint":
		return "base_url: ..."
	case "id":
		return "provider: openai, model: ..."
	case "config":
		return "params: {...}"
	case "temperature", maxTokens, maxCompletionTokens, "top_p", "seed":
		return "params: {" + key + ": ...}"
	}
	return ""
}
