package main

// An application is a function that makes one call with the openai SDK.
type application struct {
	name string
	// target is the arm's key that names the function.
	target string
	// files holds the function, and a bare loop that calls it on cases.jsonl.
	files map[string]string
	// loop is the bare loop's file, which takes the concurrency as its argument.
	loop string
}

var asyncApplication = application{
	name: "async Python", target: `python: "app.py:answer"`, loop: "loop.py",
	files: map[string]string{
		"app.py": `from openai import AsyncOpenAI

client = AsyncOpenAI()


async def answer(question):
    reply = await client.chat.completions.create(model="app", messages=[{"role": "user", "content": question}])
    return reply.choices[0].message.content
`,
		"loop.py": `import asyncio, json, sys
from app import answer


async def main():
    places = asyncio.Semaphore(int(sys.argv[1]))

    async def one(line):
        async with places:
            return await answer(json.loads(line)["input"])

    await asyncio.gather(*map(one, open("cases.jsonl")))


asyncio.run(main())
`,
		"task.py": `from inspect_ai import Task, task
from inspect_ai.dataset import json_dataset
from inspect_ai.model import ModelOutput
from inspect_ai.scorer import includes
from inspect_ai.solver import solver
from app import answer


@solver
def application():
    async def solve(state, generate):
        state.output = ModelOutput.from_content("app", await answer(state.input_text))
        return state

    return solve


@task
def cases():
    return Task(dataset=json_dataset("cases.jsonl"), solver=application(), scorer=includes())
`,
	},
}

var plainApplication = application{
	name: "plain Python", target: `python: "app.py:answer"`, loop: "loop.py",
	files: map[string]string{
		"app.py": `from openai import OpenAI

client = OpenAI()


def answer(question):
    reply = client.chat.completions.create(model="app", messages=[{"role": "user", "content": question}])
    return reply.choices[0].message.content
`,
		"loop.py": `import json, sys
from concurrent.futures import ThreadPoolExecutor
from app import answer

with ThreadPoolExecutor(int(sys.argv[1])) as threads:
    list(threads.map(answer, (json.loads(line)["input"] for line in open("cases.jsonl"))))
`,
	},
}

var nodeApplication = application{
	name: "Node", target: `javascript: "app.mjs:answer"`, loop: "loop.mjs",
	files: map[string]string{
		"app.mjs": `import OpenAI from "openai";

const client = new OpenAI();

export async function answer(question) {
  const reply = await client.chat.completions.create({ model: "app", messages: [{ role: "user", content: question }] });
  return reply.choices[0].message.content;
}
`,
		"loop.mjs": `import { readFileSync } from "node:fs";
import { answer } from "./app.mjs";

const lines = readFileSync("cases.jsonl", "utf8").trim().split("\n").values();
const work = async () => {
  for (const line of lines) await answer(JSON.parse(line).input);
};
await Promise.all(Array.from({ length: Number(process.argv[2]) }, work));
`,
	},
}
