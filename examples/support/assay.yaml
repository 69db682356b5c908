datasets:
  questions: {path: questions.csv}

arms:
  support:
    python: agent.py:answer
    env_file: offline.env
    shared: true
    reuse_calls: true
    matrix: {options.policy: [eager, careful]}

criteria:
  no_refund: {judge: {never: refund}}
