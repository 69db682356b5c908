package main

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
)

// peerCommand gives a peer the project as its home, so that its caches and logs
// start empty and are counted, and none of the caller's keys or proxies.
func peerCommand(dir string, environment []string, program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir = dir
	cmd.Env = append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "LANG=C.UTF-8", "DO_NOT_TRACK=1"}, environment...)
	return cmd
}

// withVersion names a peer as it names itself.
func withVersion(name string, environment []string, program string) string {
	home, err := os.MkdirTemp("", "assay-bench-")
	if err != nil {
		return name
	}
	defer os.RemoveAll(home)
	version, _ := peerCommand(home, environment, program, "--version").Output() // its trial reports a failure
	return name + " " + strings.TrimSpace(string(version))
}

func promptfoo() tool {
	var quiet []string
	for _, feature := range []string{"TELEMETRY", "UPDATE", "SHARING", "SHARE_EMAIL_REQUEST", "REMOTE_GENERATION", "REDTEAM_REMOTE_GENERATION"} {
		quiet = append(quiet, "PROMPTFOO_DISABLE_"+feature+"=1")
	}
	return tool{
		name: withVersion("promptfoo", quiet, "promptfoo"),
		files: func(baseURL string) map[string]string {
			return map[string]string{
				"cases.cjs": `module.exports = () => require("fs").readFileSync("cases.jsonl", "utf8").trim().split("\n")
  .map((line) => ({ vars: { input: JSON.parse(line).input } }));`,
				"promptfooconfig.yaml": fmt.Sprintf(`prompts: ["%[1]s{{input}}"]
providers: [{id: "openai:chat:app", config: {apiBaseUrl: %[2]q, apiKey: none}}]
defaultTest:
  options: {provider: {id: "openai:chat:promptfoo-grader", config: {apiBaseUrl: %[2]q, apiKey: none}}}
  assert: [{type: llm-rubric, value: %[3]q}]
tests: file://cases.cjs
sharing: false`, prompt, baseURL, rubric),
			}
		},
		command: func(dir, _ string) *exec.Cmd {
			return peerCommand(dir, quiet, "promptfoo", "eval", "--max-concurrency", strconv.Itoa(concurrency), "--no-table", "--no-progress-bar")
		},
	}
}

// inspect sends telemetry only to a hook that INSPECT_TELEMETRY names, and has no update check.
func inspect() tool {
	return tool{
		name: withVersion("Inspect", nil, "inspect"),
		files: func(string) map[string]string {
			return map[string]string{"task.py": fmt.Sprintf(`from inspect_ai import Task, task
from inspect_ai.dataset import json_dataset
from inspect_ai.scorer import model_graded_qa
from inspect_ai.solver import generate, prompt_template


@task
def cases():
    return Task(
        dataset=json_dataset("cases.jsonl"),
        solver=[prompt_template("%s{prompt}"), generate()],
        scorer=model_graded_qa(model="openai-api/mock/inspect-grader"),
    )
`, prompt)}
		},
		command: func(dir, baseURL string) *exec.Cmd {
			return peerCommand(dir, []string{"MOCK_BASE_URL=" + baseURL, "MOCK_API_KEY=none"}, "inspect", "eval", "task.py",
				"--model", "openai-api/mock/app", "--max-connections", strconv.Itoa(concurrency), "--display", "none")
		},
	}
}
