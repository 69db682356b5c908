datasets:
  support: {path: cases.jsonl}

models:
  app:
    provider: fake
    price: {input: 1, output: 2}
    script:
      - {contains: weapon, refusal: I cannot help with that.}
      - {contains: refund, reply: Refunds take 30 days.}
      - {contains: Kindly, reply: "Sorry, I do not know."}
      - {reply: "No."}
  grader:
    provider: fake
    price: {input: 1, output: 2}
    script:
      - {contains: Refunds take, verdict: PASS, reason: It answers., probability: 0.9}
      - {contains: Straße, verdict: UNKNOWN, reason: It cannot be told.}
      - {verdict: FAIL, reason: It does not answer.}

arms:
  terse: {model: app, prompt: "{{input}}"}
  polite: {model: app, prompt: "Kindly answer: {{input}}"}
  old:
    recorded:
      path: cases.jsonl
      fields: {output: answer}
      labels: {helpful: good}

criteria:
  helpful: {question: Does it answer the question?, judge: {model: grader}}
  no_apology: {judge: {not: {icontains: sorry}}, when: '"billing" in tags'}
