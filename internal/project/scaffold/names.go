package scaffold

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
)

// What people call their columns, the likeliest first.
var (
	inputNames = strings.Fields(`input question user_input query prompt instruction user_message user_query user_question inputs request
		message task text problem sentence utterance`)
	// An answer beside any other of these is the right answer, not the given one.
	outputNames = strings.Fields(`output response actual_output model_output completion prediction model_answer generated_answer
		model_response llm_output llm_response ai_response bot_response bot_answer predicted pred y_pred generated actual reply outputs
		generation answer`)
	referenceNames = strings.Fields(`reference references reference_answer reference_output reference_outputs gold gold_answer gold_answers
		golden_answer expected expected_output expected_answer expected_response ground_truth ground_truths groundtruth truth ideal target
		correct_answer answer answers actual_answer`)
	messagesNames  = strings.Fields("messages traj trajectory transcript conversation conversations chat")
	repeatNames    = strings.Fields("trial epoch")
	groupNames     = strings.Fields("task_id conversation_id session_id thread_id")
	contextNames   = strings.Fields("contexts context")
	retrievedNames = strings.Fields("retrieved_contexts retrieval_context retrieved_context retrieved_documents retrieved_docs retrieved_chunks")
	latencyNames   = strings.Fields("duration_ms response_time_ms elapsed_ms")
	tagNames       = strings.Fields("category question_type difficulty topic")
	systemNames    = strings.Fields("system arm variant model model_name model_id system_name prompt_version version experiment config app")
	// repetitionWords name what tells one run of a system from the next.
	repetitionWords = strings.Fields("run trial epoch repeat rep repetition iteration attempt sample seed turn round date timestamp time")

	// caseNames stand in for the input in a file of results that has none.
	caseNames = strings.Fields("id name test_name test_case test_id case_id case question_id qid")

	// scopeNames name a set of cases, which may number them in its own way.
	scopeNames = strings.Fields("dataset suite benchmark subset split test_set eval_set subject domain")

	// Other tools keep columns under these, in an object or before a dot.
	inputHolders     = strings.Fields("inputs input item vars test_case example")
	outputHolders    = strings.Fields("outputs output")
	referenceHolders = strings.Fields("reference reference_outputs reference_output expected")
	scoreHolders     = strings.Fields("feedback scores metrics checks evaluation metrics_data metrics_metadata evaluation_results")
)

// Words that are part of a column's name.
var (
	inputWords     = strings.Fields("question query prompt input text review tweet comment sentence message")
	outputWords    = strings.Fields("output response answer completion prediction predicted pred reply generation generated")
	producerWords  = strings.Fields("rag model llm generated predicted pred bot chatbot agent system ai gpt actual assistant final")
	referenceWords = strings.Fields("reference ref gold golden expected ideal target truth true gt correct")
	// asideWords name something about an input or an output, and not the thing itself.
	asideWords = strings.Fields(`time ms length len tokens id ids type format score cost latency reason reasoning explanation judge
		keywords keyword source sources doc docs page pages context contexts chunks file method preview snippet status mode style language`)

	// resultWords name a file or a list of results.
	resultWords = strings.Fields("result results scores report graded judged scored")
	// selectionWords name a list of rows that were chosen by their results.
	selectionWords = strings.Fields("failures failed failing errors wrong incorrect mistakes misses misclassified worst best regressions")

	remarkWords = strings.Fields("reason reasoning explanation rationale comment note notes")
	dataWords   = strings.Fields("tool tools config params parameters args settings request expected source sources state")

	// personWords say that a person gave a verdict. The other labelWords may as well name a class or a right answer.
	personWords = strings.Fields("human humans manual annotator annotation expert reviewer rater sme person")
	labelWords  = append(strings.Fields("label labels gold truth ground"), personWords...)
	judgeWords  = strings.Fields("judge judges grader llm gpt claude gemini auto model verdict evaluator")
	// fillerWords say nothing of what a verdict is about.
	fillerWords = strings.Fields("is pass passed result score grade rating eval review judgment judgement ok")

	identifier = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	word       = regexp.MustCompile(`\p{Lu}?\p{Ll}+|\pL+|\pN+`)
)

func words(name string) []string {
	found := word.FindAllString(name, -1)
	for i := range found {
		found[i] = strings.ToLower(found[i])
	}
	return found
}

// keyOf spells a name as the lists above do.
func keyOf(name string) string { return strings.Join(words(name), "_") }

// namer hands out names that are fit for a project, each once.
type namer map[string]bool

var notInName = regexp.MustCompile(`[^\pL\pN_.-]+`)

func (n namer) unique(text string) string {
	base := cmp.Or(strings.Trim(notInName.ReplaceAllString(text, "-"), "-."), "unnamed")
	name := base
	for i := 2; n[name]; i++ {
		name = fmt.Sprintf("%s-%d", base, i)
	}
	n[name] = true
	return name
}
