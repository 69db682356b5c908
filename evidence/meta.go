package evidence

// MetaKey names the object in which an application or a recorded row says what made
// an answer, such as its model and the hash of its prompt. [Execution.Record] keeps it.
const MetaKey = "_meta"
