package scaffold_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/assay-eval/assay/internal/dataset/ingest"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/project/scaffold"
)

// summary loads the project in dir, reads each recorded arm, and says what it found.
func summary(t *testing.T, dir string) string {
	t.Helper()
	p, err := project.Load(dir)
	if err != nil {
		t.Fatal(err)
	}
	var parts []string
	for _, arm := range p.Arms {
		if arm.Spec.Recorded == nil {
			parts = append(parts, arm.Name+" calls "+arm.Spec.Model)
			continue
		}
		rows, labels := 0, 0
		for row, err := range ingest.Recorded(p.Dir, *arm.Spec.Recorded) {
			if err != nil {
				t.Fatal(err)
			}
			rows, labels = rows+1, labels+len(row.Labels)
		}
		parts = append(parts, strings.TrimSpace(fmt.Sprintf("%s %d rows %d labels %s", arm.Name, rows, labels, arm.Spec.Recorded.Sampling)))
	}
	return strings.Join(append(parts, p.Criteria.Names()...), "; ")
}

func TestFrom(t *testing.T) {
	tests := []struct {
		name, content          string
		options                scaffold.Options
		guesses, summary, note string
	}{
		{
			name:    "sheet.csv",
			content: "Results\n\nQuestion;Answer;Model Answer;Prompt Version;LLM Judge;Human Label\nq1;a;a;1;PASS;yes\nq1;a;b;1.10;FAIL;\nq2;c;d;baseline;FAIL;no\nq2;c;d;it's \"new\": #2;FAIL;no\n",
			guesses: "input=Question output=Model Answer reference=Answer system=Prompt Version labels=Human Label judge=LLM Judge",
			summary: "1 1 rows 1 labels handpicked; 1.10 1 rows 0 labels handpicked; baseline-2 1 rows 1 labels handpicked; it-s-new-2 1 rows 1 labels handpicked; correct",
			note:    "Only 3 of 4 rows",
		},
		{
			name:    "two topics.jsonl",
			content: `{"q":"a","said":"b","judge":{"safe":true,"helpful":false},"human_helpful":0,"human_safe":null}` + "\n" + `{"q":"c","said":"d","judge":{"safe":true,"helpful":true},"human_helpful":1,"human_safe":1}`,
			options: scaffold.Options{Input: "q", Output: "said", Sampling: "random"},
			guesses: "input=q output=said labels=human_helpful judge=$.judge.helpful labels=human_safe judge=$.judge.safe",
			summary: "two-topics 2 rows 3 labels random; helpful; safe",
		},
		{
			name:    "typo.csv",
			content: "input,output,polite,human\na,b,true,pass\nc,d,false,pas\n",
			guesses: "input=input output=output judge=polite left out=human",
			summary: "typo 2 rows 0 labels; polite",
			note:    `"human" is not used: it holds "pas"`,
		},
		{
			name:    "wide.csv",
			content: "question,gold answer,answer_gpt4,human_gpt4,Small Answer,response_time\nq1,a,a,yes,b,3\nq2,c,d,no,c,4\n",
			guesses: "input=question reference=gold answer output=answer_gpt4 labels=human_gpt4 output=Small Answer left out=response_time",
			summary: "gpt4 2 rows 2 labels; small 2 rows 0 labels; correct",
		},
		{
			name:    "agent.jsonl",
			content: `{"task_id":1,"trial":0,"reward":1.0,"traj":[{"role":"user","content":"a"},{"role":"assistant","content":"b"}]}`,
			guesses: "input=traj output=traj group=task_id repeat=trial judge=reward",
			summary: "agent 1 rows 0 labels; reward",
		},
		{
			name:    "cases.yaml",
			content: "- {question: a, expected: b}",
			guesses: "input=question reference=expected",
			summary: "fake-model calls assistant; has_reference",
			note:    "dataset of cases",
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			path, dir := filepath.Join(t.TempDir(), test.name), t.TempDir()
			if err := os.WriteFile(path, []byte(test.content), 0o600); err != nil {
				t.Fatal(err)
			}
			result, err := scaffold.From(dir, path, test.options)
			if err != nil {
				t.Fatal(err)
			}
			var guesses []string
			for _, guess := range result.Guesses {
				guesses = append(guesses, guess.Role+"="+guess.Column)
			}
			if diff := cmp.Diff([]string{test.guesses, test.summary}, []string{strings.Join(guesses, " "), summary(t, dir)}); diff != "" {
				t.Error(diff)
			}
			notes := strings.Join(result.Notes, "\n")
			for _, n := range result.Notices {
				notes += n.Message
			}
			if !strings.Contains(notes, test.note) {
				t.Errorf("the notes lack %q:\n%s", test.note, notes)
			}
		})
	}
}

func TestExampleIgnoresTheStoreOnce(t *testing.T) {
	for before, want := range map[string]string{"": ".assay/\n", "a\r\nb": "a\r\nb\r\n.assay/\r\n", "/.assay\n": "/.assay\n"} {
		dir := t.TempDir()
		path := filepath.Join(dir, ".gitignore")
		if err := os.WriteFile(path, []byte(before), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := scaffold.Example(dir); err != nil {
			t.Fatal(err)
		}
		if got, _ := os.ReadFile(path); string(got) != want {
			t.Errorf("%q became %q, want %q", before, got, want)
		}
		if got := summary(t, dir); got != "v1 calls assistant; correct; brief" {
			t.Errorf("the example is %s", got)
		}
	}
}
