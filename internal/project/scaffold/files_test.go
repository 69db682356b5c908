package scaffold_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay-eval/assay/internal/project/scaffold"
)

// Each file is shaped as some tool or notebook writes it.
func TestEveryColumnIsAccountedFor(t *testing.T) {
	tests := []struct{ name, content, guesses, summary string }{
		{
			"ragas.csv", ",user_input,retrieved_contexts,response,reference,faithfulness,answer_relevancy\n0,q1,\"['a', \"\"b's\"\"]\",r,s,1.0,0.9\n1,q2,[],r,t,0.0,\n",
			"input=user_input output=response reference=reference retrieved=retrieved_contexts metric=faithfulness metric=answer_relevancy left out=column 1",
			"ragas 2 rows 0 labels",
		},
		{
			"deepeval.json", `{"testFile":"t.py","testCases":[{"name":"t","input":"q","actualOutput":"a","expectedOutput":"b","success":false,"order":0,
				"metricsData":[{"name":"Hallucination","success":true,"score":0}]}],"metricsScores":[{"metric":"Hallucination"}]}`,
			"input=input output=actualOutput reference=expectedOutput judge=success judge=metricsData: Hallucination: success " +
				"metric=metricsData: Hallucination: score left out=name left out=order",
			"deepeval 1 rows 0 labels; success; hallucination",
		},
		{
			"azure.json", `{"rows":[{"inputs.query":"q","inputs.response":"a","inputs.ground_truth":"b","outputs.fluency.fluency":1,
				"outputs.fluency.fluency_result":"fail","outputs.fluency.fluency_threshold":3}],"metrics":{"fluency.fluency":1}}`,
			"input=inputs.query output=inputs.response reference=inputs.ground_truth judge=outputs.fluency.fluency_result " +
				"metric=outputs.fluency.fluency left out=outputs.fluency.fluency_threshold",
			"azure 1 rows 0 labels; fluency",
		},
		{
			"langsmith.csv", "inputs.question,outputs.answer,error,reference.answer,feedback.correct,execution_time\nq1,a,,b,True,0.4\nq2,,Timeout,b,,9.1\n",
			"input=inputs.question output=outputs.answer reference=reference.answer error=error judge=feedback.correct metric=execution_time",
			"langsmith 2 rows 0 labels; correct",
		},
		{
			"export.csv", "inputs,reference_outputs,outputs,status\n{'question': 'q'},{'answer': 'b'},{'answer': 'a'},success\n",
			"input=$.inputs.question output=$.outputs.answer reference=$.reference_outputs.answer left out=status",
			"export 1 rows 0 labels; answered",
		},
		{
			"words.csv", "question,rag_answer,answer,label,hallucinated,should_refuse\nq1,a,b,Correct Answer,no,yes\nq2,a,b,Refusal,yes,no\n",
			"input=question output=rag_answer reference=answer labels=label judge=hallucinated left out=should_refuse",
			"words 2 rows 2 labels; correct",
		},
		{
			"binary.csv", "review,label,prediction\nfine,1,1\nawful,0,1\ngreat,1,0\n",
			"input=review output=prediction reference=label", "binary 3 rows 0 labels; accuracy",
		},
		{
			"two.csv", "text,true_label,predicted_label_a,predicted_label_b\nfine,1,1,0\nawful,0,1,0\ngreat,1,0,1\n",
			"input=text reference=true_label output=predicted_label_a output=predicted_label_b",
			"predicted_label_a 3 rows 0 labels; predicted_label_b 3 rows 0 labels; accuracy",
		},
		{
			"flags.jsonl", `{"case":1,"question":"q","rag_answer":"a","answer_method":"m","weekend":false,"chunk_hit":true,"passed":true,"tool_results":{"ok":false,"n":3}}`,
			"input=question output=rag_answer judge=passed judge=chunk_hit other judge=weekend left out=case left out=answer_method left out=tool_results",
			"flags 1 rows 0 labels; passed; chunk_hit",
		},
		{
			"bare.csv", "id,passed,relevancy_score\nt1,true,0.9\nt2,false,0.2\n",
			"input=id judge=passed metric=relevancy_score", "bare 2 rows 0 labels; passed",
		},
		{
			"results.csv", "question,position\nq1,1\nq2,3\n",
			"input=question metric=position", "results 2 rows 0 labels",
		},
		{
			"cases.csv", "question,position\nq1,1\nq2,3\n",
			"input=question left out=position", "fake-model calls assistant; answered",
		},
		{
			"replies.csv", "case_id,passed,message\nc1,true,Sorry\nc2,false,Sorry\n",
			"input=case_id output=message judge=passed", "replies 2 rows 0 labels; passed",
		},
		{
			"tickets.jsonl", `{"ticket":{"text":"a","area":"x"},"prediction":{"area":"x"}}` + "\n" + `{"ticket":{"text":"b","area":"x"},"prediction":{"area":"y"}}`,
			"input=$.ticket.text output=$.prediction.area reference=$.ticket.area", "tickets 2 rows 0 labels; accuracy",
		},
		{
			"judged.csv", "question,answer,human,gpt4,gpt4_reply,claude,claude_reply\nq1,a,true,true,It is right,true,So it is\nq2,b,false,false,It is not,true,It may be\n",
			"input=question output=answer labels=human judge=gpt4 other judge=claude left out=gpt4_reply left out=claude_reply", "judged 2 rows 2 labels; correct",
		},
		{
			"nested.jsonl", `{"query":"q","actual_tools":["a"],"actual_calls":["b"],"passed":true,"hallucination":{"grounded":true}}`,
			"input=query judge=passed judge=$.hallucination.grounded left out=actual_tools left out=actual_calls",
			"nested 1 rows 0 labels; passed; hallucination.grounded",
		},
		{
			"systems.jsonl", `{"q":{"question":"q","truth":"t"},"web":{"answer":"a","calls":2},"local":{"answer":"b"}}`,
			"input=$.q.question reference=$.q.truth output=$.web.answer output=$.local.answer left out=$.web.calls",
			"web 1 rows 0 labels; local 1 rows 0 labels; answered",
		},
		{
			"rubric.jsonl", `{"input":"q","output":"a","expect":[{"rubric":"Is polite"}]}`,
			"input=input output=output left out=expect", "rubric 1 rows 0 labels; answered",
		},
		{
			"unanswered.csv", "question,actual_answer,generated_answer,passed,found_nothing\nq,a,,false,false\n",
			"input=question reference=actual_answer judge=passed other judge=found_nothing left out=generated_answer",
			"unanswered 1 rows 0 labels; passed",
		},
		{
			"coded.csv", "text,label,prediction\nfine,1,good film\nawful,0,good film\ngreat,1,bad film\n",
			"input=text output=prediction left out=label", "coded 3 rows 0 labels",
		},
		{
			"sums.csv", "id,gold_answer,model_answer,answer_f1,answer_correct\na,12,12,1,1\nb,30,7,0.5,0\n",
			"input=id output=model_answer reference=gold_answer judge=answer_correct metric=answer_f1", "sums 2 rows 0 labels; answer_correct",
		},
		{
			"prices.csv", "input,output,true_price,predicted_price,label,score\nq1,a,12,13,3,0.5\nq2,b,30,70,4,0.2\n",
			"input=input output=output metric=score left out=true_price left out=predicted_price left out=label", "prices 2 rows 0 labels",
		},
		{
			"queries.csv", "question,generated_sql,gold_sql,passed\nq1,SELECT a,SELECT b,true\n",
			"input=question output=generated_sql reference=gold_sql judge=passed", "queries 1 rows 0 labels; passed",
		},
		{
			"unruly.jsonl", `{"id":1,"input":"a","output":"b","history":"long ago","error":0.25,"referance":"c"}` + "\n" +
				`{"id":1,"input":"c","output":null}` + "\n" + `{"id":2,"input":"","output":"d"}`,
			"input=input output=output left out=id left out=history left out=error left out=referance", "unruly 2 rows 0 labels; answered",
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			dir, result, err := startFrom(t, test.name, test.content)
			if err != nil {
				t.Fatal(err)
			}
			var guesses []string
			for _, guess := range result.Guesses {
				guesses = append(guesses, guess.Role+"="+guess.Column)
				if guess.Role == scaffold.LeftOut && guess.Detail == "" {
					t.Errorf("%s is left out for no reason", guess.Column)
				}
			}
			if got := strings.Join(guesses, " "); got != test.guesses {
				t.Errorf("guessed %s\nwant    %s", got, test.guesses)
			}
			if got := summary(t, dir); got != test.summary {
				t.Errorf("the project is %s, want %s", got, test.summary)
			}
		})
	}
}

func TestFilesThatGiveNoProject(t *testing.T) {
	for content, want := range map[string]string{
		`{"evalId":"e","results":{}}`:                                                         "a log in the promptfoo format",
		`{"question":["a","b"],"answer":["c","d"]}`:                                           "column by column",
		`{"question":{"0":"a"},"answer":{"0":"c"}}`:                                           "column by column",
		`[{"rows":[{"input":"a"}]},{"rows":[]}]`:                                              "rows of its own",
		`[{"model_id":"a","accuracy":0.5},{"model_id":"b","accuracy":0.7}]`:                   "no column looks like the input",
		`[{"area":"a","passed":true},{"area":"a","passed":false},{"area":"b","passed":true}]`: "no column looks like the input",
		`[{"adapter":"a","accuracy":0.5},{"adapter":"b","accuracy":0.7}]`:                     "no column looks like the input",
		`{"accuracy":0.5,"runs":[{"a":1},{"a":0.5}]}`:                                         `under "runs": no column looks like the input`,
	} {
		dir, _, err := startFrom(t, "results.json", content)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", content, err, want)
		}
		if written, _ := os.ReadDir(dir); len(written) > 0 {
			t.Errorf("%s: wrote %v", content, written)
		}
	}
}

func startFrom(t *testing.T, name, content string) (dir string, _ scaffold.Result, _ error) {
	t.Helper()
	path, dir := filepath.Join(t.TempDir(), name), t.TempDir()
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	result, err := scaffold.From(dir, path, scaffold.Options{})
	return dir, result, err
}
