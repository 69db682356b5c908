package main

import (
	"fmt"
	"strings"

	"github.com/assay-eval/assay/internal/dev/billing"
)

// A promptOrder is where a peer's user puts the passages. Neither peer arranges
// a prompt for the cache, so both orders are measured.
type promptOrder string

const (
	criterionFirst promptOrder = "the criterion before the passages"
	passagesFirst  promptOrder = "the passages before the criterion"
)

// billPeers has each peer judge the answers by the five criteria, with its own grader.
func (b *bench) billPeers(answers []ragAnswer) {
	results := table{{"Tool", "Prompt", "Calls", "Prefix rule"}}
	peers := []struct {
		tool
		files func(baseURL string, order promptOrder) map[string]string
	}{{promptfoo(), promptfooJudging}, {inspect(), inspectJudging}}
	for _, peer := range peers {
		for _, order := range []promptOrder{criterionFirst, passagesFirst} {
			if !b.only.MatchString(peer.name) {
				continue
			}
			bill, err := billed(billing.Prefix, func(address string) error {
				files := peer.files(address+"/v1", order)
				files["answers.jsonl"] = answersFile(answers)
				dir, err := b.project(files)
				if err == nil {
					_, err = measure(peer.command(dir, address+"/v1"))
				}
				return err
			})
			if want := len(answers) * len(billedCriteria); err == nil && bill.Calls != int64(want) {
				err = fmt.Errorf("it made %d calls, and should have made %d", bill.Calls, want)
			}
			if !b.failed(peer.name, err) {
				results.add(peer.name, string(order), count(int(bill.Calls)), dollars(bill.USD))
			}
		}
	}
	results.print(b.out, "The peers' bill for five criteria")
}

func promptfooJudging(baseURL string, order promptOrder) map[string]string {
	const material = "Question: {{input}}\nPassages:\n{{passages}}"
	var asserts strings.Builder
	for _, criterion := range billedCriteria {
		rubric := criterion.question + "\n" + material
		if order == passagesFirst {
			rubric = material + "\n" + criterion.question
		}
		fmt.Fprintf(&asserts, "    - {type: llm-rubric, value: %q}\n", rubric)
	}
	return map[string]string{
		"cases.cjs": `module.exports = () => require("fs").readFileSync("answers.jsonl", "utf8").trim().split("\n").map((line) => JSON.parse(line))
  .map((row) => ({ vars: { input: row.input, passages: row.contexts.join("\n"), answer: row.output } }));`,
		"promptfooconfig.yaml": fmt.Sprintf(`prompts: ["{{answer}}"]
providers: [echo]
defaultTest:
  options: {provider: {id: "openai:chat:promptfoo-grader", config: {apiBaseUrl: %q, apiKey: none}}}
  assert:
%stests: file://cases.cjs
sharing: false`, baseURL, &asserts),
	}
}

func inspectJudging(_ string, order promptOrder) map[string]string {
	const material = "[Task]: {question}\n[Submission]: {answer}\n"
	var templates strings.Builder
	for _, criterion := range billedCriteria {
		asked := "[Criterion]: " + criterion.question + "\n"
		template := asked + material
		if order == passagesFirst {
			template = material + asked
		}
		fmt.Fprintf(&templates, "    %q,\n", template+"{instructions}")
	}
	return map[string]string{"task.py": fmt.Sprintf(`from inspect_ai import Task, task
from inspect_ai.dataset import Sample, json_dataset
from inspect_ai.model import ModelOutput
from inspect_ai.scorer import model_graded_qa
from inspect_ai.solver import solver

TEMPLATES = [
%s]


def sample(row):
    return Sample(input="\n".join([row["input"], *row["contexts"]]), metadata={"recorded": row["output"]})


@solver
def recorded():
    async def solve(state, generate):
        state.output = ModelOutput.from_content("app", state.metadata["recorded"])
        return state

    return solve


@task
def answers():
    scorers = [model_graded_qa(template=template, model="openai-api/mock/inspect-grader") for template in TEMPLATES]
    return Task(dataset=json_dataset("answers.jsonl", sample), solver=recorded(), scorer=scorers)
`, &templates)}
}
