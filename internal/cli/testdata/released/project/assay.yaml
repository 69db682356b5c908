datasets: {cases: {path: cases.jsonl}}
models:
  echo: {provider: fake, price: {input: 1, output: 2}}
  judge: {provider: fake, price: {input: 1, output: 2}, script: [{regex: 'wrong \d*[048]\b', verdict: FAIL}, {verdict: PASS}]}
arms:
  v1: {model: echo, prompt: "Well: {{input}}", goal: support, round: r1}
  v2: {model: echo, prompt: "{{input}}", goal: support, round: r1}
criteria:
  correct: {question: "Is it correct?", judge: {model: judge}}
  short: {judge: {not: {contains: "00"}}}
