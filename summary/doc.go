// Package summary holds what assay finds, as data: a [Report] on runs, a [Comparison]
// of two, a gate's [Decision] and a [Verification]. Package assay returns them, and
// the command prints them as JSON. It computes nothing and does no I/O.
package summary
