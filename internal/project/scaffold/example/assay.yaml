# assay eval       runs each arm on the cases, judges the answers and reports
# assay validate   checks this file and the cases, and calls nothing

datasets:
  support:
    path: cases.yaml # or JSONL, CSV, TSV or JSON

models:
  # Two scripted stand-ins, so that this runs with no key or network.
  assistant:
    provider: fake
    script:
      - {contains: refund, reply: You can have a refund within 30 days of purchase.}
      - {contains: password, reply: Choose "Forgot password" on the sign-in page.}
      - {contains: ship, reply: We ship to the US and Canada.}
      - {reply: "Sorry, I do not know."}
  grader:
    provider: fake
    script:
      - {contains: I do not know, verdict: FAIL, reason: It gives no answer.}
      - {verdict: PASS, reason: It agrees with the reference.}
  # A real model looks like this:
  # assistant:
  #   provider: openai # any compatible server, or anthropic
  #   model: gpt-6-luna
  #   api_key_env: OPENAI_API_KEY

# An arm is one version of your application. Add another to compare them.
arms:
  v1:
    model: assistant
    prompt: "Answer the customer briefly: {{input}}"
  # function:
  #   python: app.py:answer
  #   shared: true # run many cases at once in one process
  #   reuse_calls: true # pay for each of its model calls once
  # service:
  #   http:
  #     url: http://localhost:9000/ask
  #     body: {question: "{{input}}"}
  #     answer_path: $.answer

# A criterion is a yes/no question, where yes means good. A model or a check answers it.
criteria:
  correct:
    question: Does the answer agree with the reference?
    judge: {model: grader}
  brief:
    judge: {length: {max: 40, unit: words}}

# run: {concurrency: 16, repeats: 1, max_cost_usd: 5}
