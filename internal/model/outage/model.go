package outage

// OfModelMessage is [OfMessage] for a failure that is known to be of a model's call.
func OfModelMessage(message string) Finding {
	if found := OfMessage(message); found.Found() {
		return found
	}
	return ofText(stackLine.ReplaceAllString(message, ""), true)
}
