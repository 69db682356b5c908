package project

import (
	"reflect"
	"slices"

	"github.com/assay-eval/assay/internal/adapter/judge"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// Spelling says how to write what a key of another tool's configuration means.
func (file) Spelling(key string) string {
	switch key {
	case "prompts":
		return "arms: {NAME: {model: MODEL, prompt: ...}}, with matrix for several"
	case "providers", "targets":
		return "models: {NAME: {provider: openai, model: ...}}, or an arm with http or python"
	case "tests", "cases":
		return "datasets: {NAME: {path: cases.yaml}}, and the cases in that file"
	case "defaultTest", "assert", "assertions", "scorers":
		return "criteria: {NAME: {judge: {icontains: ...}}}"
	case "evaluateOptions":
		return "run: {concurrency: ..., repeats: ...}"
	case "description":
		return "it as a comment, after #"
	}
	return ""
}

// Spelling says where a key that is no arm's belongs.
func (Arm) Spelling(key string) string {
	switch key {
	case "provider", "providers":
		return "model: NAME, and the provider in that record under models"
	case "config":
		return "params: {...}"
	case "temperature", "max_tokens", "top_p", "seed", "response_format":
		return "params: {" + key + ": ...}"
	case "url":
		return "http: {url: ...}"
	case "exec":
		return "command: [PROGRAM, ARGUMENT], with plain: true"
	}
	return ""
}

// Spelling points a judge's key to its place under judge.
func (Criterion) Spelling(key string) string {
	if slices.Contains(yamlfile.Keys(reflect.TypeFor[judge.Inline]()), key) {
		return "judge: {" + key + ": ...}"
	}
	if spelling := (judge.Inline{}).Spelling(key); spelling != "" {
		return "under judge, " + spelling
	}
	return ""
}
