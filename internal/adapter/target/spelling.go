package target

// Spelling says how to write what a key of another tool's configuration means.
func (HTTP) Spelling(key string) string {
	switch key {
	case "transformResponse", "responseParser":
		return "answer_path: $.answer"
	case "queryParams":
		return "them in the url, as in ?q={{input}}"
	}
	return ""
}
