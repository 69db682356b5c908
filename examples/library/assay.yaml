datasets:
  titles: {path: cases.csv}

arms:
  slug: {adapter: slug}          # registered in slug_test.go

criteria:
  correct: {judge: {equals: "{{reference}}"}}
  url_safe: {judge: {adapter: url-safe}}
