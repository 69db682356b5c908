contract_id: support
product: sha256:1111111111111111111111111111111111111111111111111111111111111111
behavior: sha256:1111111111111111111111111111111111111111111111111111111111111111
evaluation: cases
requirements:
  - {id: correct, statement: Most answers are correct., level: outcome, category: correctness, metric: correct.pass_rate, at_least: 55%, min_cases: 100}
  - {id: short, statement: Answers stay short., level: outcome, category: correctness, metric: short.pass_rate, no_worse_than: {margin: 5%}, min_cases: 100}
