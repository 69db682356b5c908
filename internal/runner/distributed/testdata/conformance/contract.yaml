contract_id: support
product: product.md
behavior: product.md
evaluation: support
requirements:
  - {id: no-apology, statement: It does not apologise., level: outcome, category: correctness, metric: no_apology.pass_rate, at_least: 100%, min_cases: 2}
  - {id: cheap, statement: It is cheap., level: resource, category: cost, metric: cost.max, at_most: $0.01, min_cases: 2}
