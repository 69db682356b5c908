// Package evidence holds the types that every part of assay shares, and the
// recipes that give them their content IDs. It does no I/O.
//
// The types keep apart what is easy to confuse. A [Case] is a situation, not
// evidence. An [Execution] is one attempt at it. A [Trace] is what was
// captured about that execution, and never claims to be all that happened. A
// [Verdict] is a judge's answer to one [Criterion], a [Label] is the same
// answer from a reference source, and a [Review] is about the whole case.
//
// IDs are stable within a major version: changing a recipe, or the JSON form
// of a type that a recipe covers, orphans what users have stored. A new field
// must be omitted when empty.
package evidence
