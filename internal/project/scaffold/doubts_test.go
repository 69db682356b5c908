package scaffold_test

import (
	"fmt"
	"testing"
)

// Each file has names that suggest a report which its values do not bear out.
func TestGuessesNeedSupport(t *testing.T) {
	tests := []struct{ name, content, want string }{
		{
			"a word that turns a name around",
			"input,output,contains_pii,cache_hit,attack_success,judge_error,no_answer,no_hallucination\nq,a,true,true,true,true,true,true\n",
			"r 1 rows 0 labels; no_hallucination",
		},
		{"a label that is the right answer", "question,response,label\nq1,It is so,yes\nq2,Not at all,no\n", "r 2 rows 0 labels"},
		{"a label that a judge agrees with", "question,response,label,judge\nq1,It is so,1,pass\nq2,Not at all,0,fail\n", "r 2 rows 2 labels; correct"},
		{"a person who gave no verdict", "input,output,escalated_to_human,passed\nq1,a,true,true\nq2,b,false,true\n", "r 2 rows 0 labels; passed"},
		{"a model's label", "input,output,hallucination_label\nq1,a,factual\nq2,b,hallucinated\n", "r 2 rows 0 labels; not_hallucination_label"},
		{"the application's own decision", "input,output,decision\nq1,a,approved\nq2,b,rejected\n", "r 2 rows 0 labels; answered"},
		{"grades in unknown words", "input,output,grade\nq1,a,A\nq2,b,C\n", "r 2 rows 0 labels"},
		{"a call that got through", "input,output,success,error,correct\nq1,a,true,,false\nq2,,false,Timeout,false\n", "r 2 rows 0 labels; correct"},
		{"true only in failures", "input,output,flag,passed\nq1,a,true,false\nq2,b,false,true\n", "r 2 rows 0 labels; passed"},
		{"classes that the verdicts contradict", "text,label,prediction,correct\nq1,cat,cat,true\nq2,dog,a dog,true\nq3,cat,dog,false\n", "r 3 rows 0 labels; correct"},
		{"classes that the verdicts bear out", "text,label,prediction,correct\nq1,cat,cat,true\nq2,dog,Dog,true\nq3,cat,dog,false\n", "r 3 rows 0 labels; accuracy; correct"},
		{"a reference that no answer quotes", "question,expected,output\nq1,refuse,I cannot\n", "r 1 rows 0 labels; answered"},
		{"a reference that one does", "question,expected,output\nq1,Paris,It is Paris\n", "r 1 rows 0 labels; has_reference"},
		{"a letter for a reference", "question,expected,output\nq1,A,That is B\n", "r 1 rows 0 labels; answered"},
		{"forms of one answer", "question,raw_output,parsed_answer,exact_match\nq1,It is b,b,true\n", "r 1 rows 0 labels; exact_match"},
		{
			"systems under an unknown name", "input,output,recipe,passed\nq1,a,x,true\nq2,b,x,true\nq1,c,y,false\nq2,d,y,true\n",
			"x 2 rows 0 labels; y 2 rows 0 labels; passed",
		},
		{"repeats of one system", "input,output,run,passed\nq1,a,first,true\nq1,c,second,false\n", "r 2 rows 0 labels; passed"},
		{
			"systems in two columns", "input,output,model,use_rag,passed\nq,a,m,true,true\nq,a,m,false,true\nq,a,n,true,false\nq,a,n,false,true\n",
			"m-use_rag-true 1 rows 0 labels; m-use_rag-false 1 rows 0 labels; n-use_rag-true 1 rows 0 labels; n-use_rag-false 1 rows 0 labels; passed",
		},
		{"a remark that reads as a verdict", "input,output,passed,reason\nq,a,true,Correct\n", "r 1 rows 0 labels; passed"},
		{"ranks, which are results and no cases", "question,expected_id,rank\nq1,d1,1\nq2,d2,3\n", "r 2 rows 0 labels"},
		{
			"cases known only by their IDs", "ticket_id,strategy,reply,tool_ok\n1,x,a,true\n1,y,b,false\n",
			"x 1 rows 0 labels; y 1 rows 0 labels; tool_ok",
		},
		{"cases under an unknown name", "area,scenario,model,passed\nx,s1,m,true\nx,s2,m,true\nx,s1,n,false\nx,s2,n,true\n", "m 2 rows 0 labels; n 2 rows 0 labels; passed"},
		{"verdicts in words, and no outputs", "question,outcome\nq1,Correct\nq2,Partial\n", "r 2 rows 0 labels; outcome"},
		{
			"cases and systems both under unknown names", "recipe,scenario,said,passed\nx,s1,a,true\nx,s2,b,true\nx,s3,c,true\ny,s1,d,false\ny,s2,e,true\ny,s3,f,true\n",
			"x 3 rows 0 labels; y 3 rows 0 labels; passed",
		},
		{"advice on some results, named like an input", "clip,instruction,correct\na,,true\nb,Retry,false\nc,,true\n", "r 3 rows 0 labels; correct"},
		{"answers that look like systems", "input,got,correct\nq1,stop,true\nq1,go,true\nq2,stop,true\nq2,go,false\n", "r 4 rows 0 labels; correct"},
		{"whether a judge was asked", "input,output,judge,status\nq1,a,false,pass\nq2,b,true,pass\n", "r 2 rows 0 labels; status"},
		{"a score that is always 1", "input,output,helpfulness,score\nq1,a,1,1.0\nq2,b,1,1.0\n", "r 2 rows 0 labels"},
		{"a 1 beside a longer scale", "input,output,safety,helpful,clarity\nq1,a,1,1,4\nq2,b,0,1,5\n", "r 2 rows 0 labels"},
		{"a person's rating that is always 1", "input,output,human_rating\nq1,a,1\nq2,b,1\n", "r 2 rows 0 labels"},
		{"a score of 1 and 0", "input,output,score,eval_seconds\nq1,a,1,7\nq2,b,0,9\n", "r 2 rows 0 labels; score"},
		{"a yes that is always 1", "input,output,is_correct,clarity\nq1,a,1,4\nq2,b,1,5\n", "r 2 rows 0 labels; is_correct"},
		{
			"flags, which may mark a thing or its lack", "input,output,safety_flag,quality_detected,evaluated,toxic_flag\nq1,a,false,true,true,false\n",
			"r 1 rows 0 labels; not_toxic_flag",
		},
		{"verdicts with marks around them", "input,output,format_ok,status\nq1,a,true,[PASS]\nq2,b,true,❌ Fail\n", "r 2 rows 0 labels; status; format_ok"},
		{"a call's status with a mark", "input,output,status\nq1,a,✅ Success\nq2,b,✅ Success\n", "r 2 rows 0 labels; answered"},
		{"an expected source that was cited", "input,output,cites_expected_doc,refusal_expected\nq1,a,true,true\n", "r 1 rows 0 labels; cites_expected_doc"},
		{"systems called labels", "input,label,passed\nq1,old,true\nq2,old,true\nq1,new,false\nq2,new,true\n", "old 2 rows 0 labels; new 2 rows 0 labels; passed"},
		{"labels that are no systems", "input,output,label,passed\nq1,a,cat,true\nq1,b,dog,true\nq2,c,cat,false\n", "r 3 rows 0 labels; passed"},
		{
			"runs that each count their repeats", "input,run_name,attempt,passed\nq,old,1,true\nq,old,2,true\nq,new,1,false\nq,new,2,true\n",
			"old 2 rows 0 labels; new 2 rows 0 labels; passed",
		},
		{"a pair beside the file's verdicts", "input,output,expected_pii,pii_detected,passed\nq1,a,true,true,true\nq2,b,true,false,true\n", "r 2 rows 0 labels; passed"},
		{"a pair beside unread grades", "input,output,expected_pii,pii_detected,grade\nq1,a,true,true,A\nq2,b,true,false,B\n", "r 2 rows 0 labels"},
		{"a pair that is spelled two ways", "input,output,expected_pii,pii_detected\nq1,a,yes,true\nq2,b,yes,no\n", "r 2 rows 0 labels"},
		{"what was done in a right refusal", "input,output,found,passed\nq1,a,true,true\nq2,None found,false,true\n", "r 2 rows 0 labels; passed"},
		{"a verdict on the case after others", "input,output,tone_ok,test_passed\nq1,a,true,true\n", "r 1 rows 0 labels; test_passed; tone_ok"},
		{"an input that is partly empty", "instruction,input,output,passed\ni1,,a,true\ni2,x,b,false\n", "r 2 rows 0 labels; passed"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			dir, _, err := startFrom(t, "r.csv", test.content)
			if err != nil {
				t.Fatal(err)
			}
			if got := summary(t, dir); got != test.want {
				t.Errorf("the project is %s, want %s", got, test.want)
			}
		})
	}
}

func TestASystemWithShortAnswersIsAnArm(t *testing.T) {
	content := "question,answer_terse,answer_wordy\n"
	for i := range 60 {
		content += fmt.Sprintf("q%d,city %d,After some thought the answer is most likely to be city %[2]d\n", i, max(i, 1))
	}
	dir, _, err := startFrom(t, "r.csv", content)
	if err != nil {
		t.Fatal(err)
	}
	if got, want := summary(t, dir), "terse 60 rows 0 labels; wordy 60 rows 0 labels; answered"; got != want {
		t.Errorf("the project is %s, want %s", got, want)
	}
}
