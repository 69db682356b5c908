goal_id: support
title: Answer questions
statement: Customers get a right answer.
decision: Which prompt is used.
success_criteria: {measure: correct, direction: higher, min_items: 100}
datasets: [cases]
