package ingest_test

import (
	"iter"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dataset/ingest"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// folder writes files, given as name and content, to a new folder.
func folder(tb testing.TB, files ...string) string {
	tb.Helper()
	dir := tb.TempDir()
	for i := 0; i < len(files); i += 2 {
		testenv.WriteFile(tb, dir, files[i], files[i+1])
	}
	return dir
}

// load reads a spec as the project file would hold it.
func load[Spec any](tb testing.TB, yaml string) (spec Spec) {
	tb.Helper()
	if _, err := yamlfile.Load(filepath.Join(folder(tb, "spec.yaml", yaml), "spec.yaml"), &spec); err != nil {
		tb.Fatal(err)
	}
	return spec
}

func collect(rows iter.Seq2[ingest.Row, error]) ([]ingest.Row, error) {
	var all []ingest.Row
	for row, err := range rows {
		if err != nil {
			return nil, err
		}
		all = append(all, row)
	}
	return all, nil
}

func items(tb testing.TB, name, content, settings string) ([]ingest.Row, error) {
	tb.Helper()
	return collect(ingest.Items(folder(tb, name, content), load[ingest.DatasetSpec](tb, "path: "+name+"\n"+settings)))
}

func recorded(tb testing.TB, name, content, settings string) ([]ingest.Row, error) {
	tb.Helper()
	return collect(ingest.Recorded(folder(tb, name, content), load[ingest.RecordedSpec](tb, "path: "+name+"\n"+settings)))
}

// wantJSON compares got's canonical JSON with want's.
func wantJSON(t *testing.T, got any, want string) {
	t.Helper()
	parsed, err := evidence.ParseValue([]byte(want))
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(parsed.JSON()), string(evidence.Canonical(got))); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestFormatsGiveTheSameItem(t *testing.T) {
	for name, content := range map[string]string{
		"a.jsonl": `{"id":7,"input":{"q":"Hi"},"contexts":["x|y",{"doc_id":3,"content":"z"}],"reference":["a","b"],"relevant":["d1","d2"],` +
			`"expect":[{"icontains":"a"}],"group_id":"g","tags":["t","u"],"score":0.5,"ok":true,"code":"007"}`,
		"a.csv": "ID,Input ,contexts,reference,relevant,expect,Group ID,tags,score,ok,code\n" +
			`7,"{""q"":""Hi""}","[""x|y"",{""id"":3,""text"":""z""}]","[""a"",""b""]","d1, d2","{""icontains"":""a""}",g,"t,u",0.5,TRUE,007`,
		"a.yml": "- {id: 7, input: {q: Hi}, contexts: [x|y, {id: 3, text: z}], reference: [a, b], relevant: {d1: 1, d2: 1},\n" +
			"   expect: [icontains: a], group_id: g, tags: [t, u], score: 0.5, ok: true, code: '007'}",
	} {
		t.Run(name, func(t *testing.T) {
			rows, err := items(t, name, content, "")
			if err != nil {
				t.Fatal(err)
			}
			wantJSON(t, rows[0].Item, `{"name":"7","case":{"input":{"q":"Hi"},"contexts":[{"text":"x|y"},{"id":"3","text":"z"}]},
				"reference":["a","b"],"relevant":{"d1":1,"d2":1},"expect":[{"icontains":"a"}],"group":"g","tags":["t","u"],
				"metadata":{"score":0.5,"ok":true,"code":"007"}}`)
		})
	}
}

func TestMetadataCellsAreTypedWithoutLoss(t *testing.T) {
	rows, err := items(t, "a.csv", "input;a;b;c;d;e;f;g;h\nHi;0,75;7.5E-01;1,250;1.10;12e3;-4;[1];[1] a note\n", "")
	if err != nil {
		t.Fatal(err)
	}
	wantJSON(t, rows[0].Item.Metadata, `{"a":0.75,"b":0.75,"c":"1,250","d":"1.10","e":"12e3","f":-4,"g":[1],"h":"[1] a note"}`)
}

func TestItems(t *testing.T) {
	const chat = `[{"role":"user","content":"Hi"},{"role":"assistant","content":"Hello"},{"role":"user","content":"Bye"}]`
	const asked = `{"case":{"input":"Bye","history":[{"kind":"user","text":"Hi"},{"kind":"assistant","text":"Hello"}]}}`
	for name, test := range map[string]struct{ row, settings, want string }{
		"paths keep their column": {
			`{"a":{"q":"Hi","docs":[{"t":"x"},{"t":"y"}]},"b c":"r"}`, `fields: {input: $.a.q, contexts: "$.a.docs[*].t", reference: "$['b c']"}`,
			`{"case":{"input":"Hi","contexts":[{"text":"x"},{"text":"y"}]},"reference":"r","metadata":{"a":{"q":"Hi","docs":[{"t":"x"},{"t":"y"}]}}}`,
		},
		"composed input": {`{"q":"Hi","p":"pro"}`, "fields: {input: {question: q, plan: p}}", `{"case":{"input":{"question":"Hi","plan":"pro"}}}`},
		"expression": {
			`{"input":"Hi","gold":"a/b"}`, `fields: {reference: {expr: 'split(gold, "/")'}}`,
			`{"case":{"input":"Hi"},"reference":["a","b"],"metadata":{"gold":"a/b"}}`,
		},
		"a column has one use":   {`{"input":"Hi","id":"g"}`, "fields: {group_id: id}", `{"case":{"input":"Hi"},"group":"g"}`},
		"declared metadata":      {`{"input":"Hi","history":"long","context":"x"}`, "metadata: [history, context]", `{"case":{"input":"Hi"},"metadata":{"history":"long","context":"x"}}`},
		"words near a field":     {`{"input":"Hi","expert":"yes","preference":1,"expected":"yes"}`, "", `{"case":{"input":"Hi"},"metadata":{"expert":"yes","preference":1,"expected":"yes"}}`},
		"a label that is absent": {`{"input":"Hi","ground_truth":"N/A"}`, "", `{"case":{"input":"Hi"},"metadata":{"ground_truth":"N/A"}}`},
		"number as input":        {`{"input":42}`, "", `{"case":{"input":"42"}}`},
		"messages as the case":   {`{"messages":` + chat + `}`, "", asked},
		"messages as the input":  {`{"input":` + chat + `}`, "", asked},
		"finished conversations": {`{"messages":` + chat + `}`, "whole_conversations: true\nfields: {messages: messages}", `{"case":{"input":"Hi"}}`},
		"fixed turns":            {`{"participant":["Hi","More"],"fixtures":{"n":1}}`, "kind: agent", `{"case":{"input":"Hi","fixtures":{"n":1},"participant":{"turns":["More"]}}}`},
		"adaptive participant":   {`{"input":"Hi","participant":{"goal":"g","max_turns":3}}`, "", `{"case":{"input":"Hi","participant":{"goal":"g","max_turns":3}}}`},
	} {
		t.Run(name, func(t *testing.T) {
			rows, err := items(t, "a.jsonl", test.row, test.settings)
			if err != nil {
				t.Fatal(err)
			}
			wantJSON(t, rows[0].Item, test.want)
		})
	}
}

func TestDatasetFaultsAreNamed(t *testing.T) {
	const plain = `{"input":"Hi","system":"a","info":{"task":1}}`
	for _, test := range []struct{ name, content, settings, want string }{
		{"a.jsonl", "", "", "a.jsonl: the file has no rows"},
		{"a.csv", "input,reference\n", "", "a.csv: the file has no rows"},
		{"a.xlsx", "PK", "", "save it again as .xlsx"},
		{"a.xls", "PK", "", "save it as .xlsx, or the sheet as CSV UTF-8"},
		{"a.csv", "question,b\nHi,2", "", `a.csv, row 2: input: the row has no column "input" (the columns are "question", "b"): say which`},
		{"a.csv", "input,b\nHi,1\n,2", "", `a.csv, row 3: input: the column "input" is empty`},
		{"a.csv", "input,gold\nHi,1", "fields: {reference: gould}", `a.csv: fields.reference: no row has a column "gould" (did you mean "gold"?)`},
		{"a.jsonl", plain, `where: sysem != "b"`, `where: no row has a column "sysem" (did you mean "system"?)`},
		{"a.jsonl", plain, `where: len(sysem) > 0`, `the row has no column "sysem" (did you mean "system"?)`},
		{"a.jsonl", plain, `where: info.tsak != 2`, "where: no row has anything at info.tsak"},
		{"a.jsonl", plain, `where: system == "A"`, "is true of none of the 1 rows"},
		{"a.jsonl", plain, `where: system`, `a.jsonl, line 1: where: in the expression "system": "a" is not true or false`},
		{"a.jsonl", plain, `where: system > 1`, `"a" is not a number`},
		{"a.jsonl", plain, "fields: {reference: $.info.tsak}", "no row has anything at $.info.tsak"},
		{"a.jsonl", plain, "fields: {reference: info.task}", "write $.info.task"},
		{"a.jsonl", plain, "kind: rag", "line 1: contexts: a rag row needs"},
		{"a.jsonl", `{"input":"Hi","output_a":"x"}`, "kind: pairwise", "line 1: output_b: the row has no column"},
		{"a.jsonl", `{"input":"Hi","participant":["x"]}`, "kind: single_turn", "set kind: agent"},
		{"a.jsonl", `{"input":"Hi","participant":{"gaol":"x"}}`, "", `did you mean "goal"`},
		{"a.yaml", "- {input: a, expect: [equals: a]}\n- {input: b, expcet: [equals: b]}", "", `a.yaml, line 2: expect: the row has none, but has a column "expcet"`},
		{"a.yaml", "- {input: a, expected: [equals: a]}", "", "fields: {expect: expected}"},
		{"a.csv", "input,Expected Answer\nHi,Paris", "", "fields: {reference: Expected Answer}"},
		{"a.csv", "input,References\nHi,x", "", "fields: {reference: References}"},
		{"a.csv", "input,expect\nHi,Paris", "", `expect: "Paris" is not a list of checks`},
		{"a.csv", "input,contexts\nHi,\"['a', Page(2)]\"", "", "contexts: the list starts as Python prints one"},
		{"a.csv", "input,tags\nHi,\"[\"\"a\"\",\"", "", "tags: the text starts as JSON"},
		{"a.jsonl", `{"input":"Hi","contexts":[{"body":"x"}]}`, "", `contexts: document 1: it has neither`},
		{"a.jsonl", `{"input":"Hi","attachments":["../a.png"]}`, "", "inside the project folder"},
	} {
		_, err := items(t, test.name, test.content, test.settings)
		testenv.WantError(t, err, test.want)
	}
}

func TestWhereReadsCellsAsUsersMeanThem(t *testing.T) {
	files := map[string]string{
		"a.csv": "input,id,label,improper,score,tags,Model answer,type,info\n" +
			"a,007,1,FALSE,0.9,\"[\"\"x\"\"]\",5,p,\"{\"\"n\"\":[1]}\"\n" +
			"b,7,0.0,true,10,\"x, y\",no idea,q,\"{\"\"n\"\":[2]}\"\n" +
			"c,9007199254740993,,,,,,,\n",
		"a.jsonl": `{"input":"a","id":"007","label":1,"improper":false,"score":0.9,"tags":["x"],"Model answer":5,"type":"p","info":{"n":[1]}}
			{"input":"b","id":7,"label":0,"improper":true,"score":10,"tags":["x","y"],"Model answer":"no idea","type":"q","info":{"n":[2]}}
			{"input":"c","id":9007199254740993,"label":NaN}`,
	}
	for where, want := range map[string]string{
		`label == 1`: "a", `label == 0`: "b", `label != 1`: "bc", `label == nil`: "c", `label == ""`: "c", `label != null`: "ab",
		`improper == false`: "a", `improper`: "b", `not improper`: "ac", `improper == "True"`: "b", `improper || label`: "ab",
		`score > 0.5`: "ab", `score < 2`: "a", `score * 2 >= 20`: "b", `score + label == 1.9`: "a", `-score < -1`: "b", `(score ?? 3) == 3`: "c",
		`id == "007"`: "a", `id == "7"`: "b", `id == 7`: "ab", `id > 9007199254740992`: "c", `id in 1..8`: "ab",
		`"y" in tags`: "b", `"x" not in tags`: "c", `label in [0, 2]`: "b", `type in ["p"]`: "a", `type + input == "qb"`: "b",
		`model_answer contains "5"`: "a", `$env["Model answer"] matches "^no"`: "b", `upper(input) == "C"`: "c",
		`info.n[0] == 2`: "b", `info?.n[0] == 1`: "a", `let x = score; x > 1`: "b", `(improper ? 1 : 2) == 1`: "b", `0.5 < score < 1`: "a",
	} {
		for name, content := range files {
			rows, err := collect(ingest.Items(folder(t, name, content), ingest.DatasetSpec{Source: ingest.Source{Path: name, Where: where}}))
			got := ""
			for _, row := range rows {
				got += row.Item.Case.Input.String()
			}
			if err != nil || got != want {
				t.Errorf("%s: %s keeps %q (%v), want %q", name, where, got, err, want)
			}
		}
	}
}

func TestKeyCoversTheRowAndNotTheMapping(t *testing.T) {
	rows, err := recorded(t, "a.jsonl", `{"input":"a","b":1.0}{"b":1,"input":"\u0061"}{"input":"a","b":"1"}{"input":"a","c":1}`, "fields: {input: input, output: input}")
	if err != nil {
		t.Fatal(err)
	}
	other, err := recorded(t, "b.json", `[{"input":"a","b":1}]`, "fields: {output: b}")
	if err != nil {
		t.Fatal(err)
	}
	if key := rows[0].Key; key != rows[1].Key || key != other[0].Key || key == rows[2].Key || key == rows[3].Key {
		t.Errorf("keys %v", []evidence.ID{key, rows[1].Key, other[0].Key, rows[2].Key, rows[3].Key})
	}
}

func TestAttachmentsAreReadAndDigested(t *testing.T) {
	const png = "\x89PNG\r\n\x1a\nrest"
	dir := folder(t, "a.csv", "input,Attachments\nLook,cat.png\n", "cat.png", png)
	source := ingest.Source{Path: "a.csv"}
	rows, err := collect(ingest.Items(dir, ingest.DatasetSpec{Source: source}))
	if err != nil {
		t.Fatal(err)
	}
	want := []evidence.Attachment{{Name: "cat.png", MediaType: "image/png", Digest: evidence.HashBytes([]byte(png)), Content: []byte(png)}}
	if diff := cmp.Diff(want, rows[0].Item.Case.Attachments); diff != "" {
		t.Error(diff)
	}

	digest := func(s ingest.Source) evidence.ID {
		id, err := s.Digest(dir)
		if err != nil {
			t.Fatal(err)
		}
		return id
	}
	before := digest(source)
	if before != digest(source) || before == digest(ingest.Source{Path: "a.csv", Where: "true"}) {
		t.Error("the digest does not follow the source")
	}
	testenv.WriteFile(t, dir, "cat.png", png+"!")
	if before == digest(source) {
		t.Error("the digest does not follow an attached file")
	}
}

func TestAFileInTheLastMessageGoesWithTheInput(t *testing.T) {
	rows, err := items(t, "a.jsonl", `{"messages":[{"role":"user","content":"Hi"},{"role":"user","content":[
		{"type":"text","text":"Look"},{"type":"image_url","image_url":{"url":"data:image/png;base64,YWJj"}}]}]}`, "")
	if err != nil {
		t.Fatal(err)
	}
	c := rows[0].Item.Case
	if c.Input.String() != "Look" || outline(c.History) != "user:Hi" || len(c.Attachments) != 1 || string(c.Attachments[0].Content) != "abc" {
		t.Errorf("got %+v", c)
	}
}

func TestPreview(t *testing.T) {
	preview, err := ingest.Source{Path: "a.jsonl"}.Preview(folder(t, "a.jsonl", `{"b":1}{"a":2,"b":3}{"c":4}`), 2)
	if err != nil || len(preview.Rows) != 2 || !cmp.Equal(preview.Columns, []string{"b", "a"}) {
		t.Errorf("got %+v, %v", preview, err)
	}
	preview, err = ingest.Source{Path: "a.csv"}.Preview(folder(t, "a.csv", "Title\nq,status\nHi,error\nBye,ok\n"), 5)
	if err != nil || len(preview.Rows) != 2 || !cmp.Equal(preview.Columns, []string{"q", "status"}) {
		t.Errorf("got %+v, %v", preview, err)
	}
}

func TestValidate(t *testing.T) {
	for settings, want := range map[string]string{
		"format: cvs": "format", "encoding: latin-99": "encoding", "separator: ab": "separator", "where: a ==": "where",
		"where: nope(a)": "no function", "fields: {input: '$.a['}": "not a JSONPath", "sampling: randon": `did you mean "random"`,
		"labels: {ok: {a: b}}": "name the column",
	} {
		testenv.WantError(t, load[ingest.RecordedSpec](t, "path: a.csv\n"+settings).Validate(), want)
	}
	testenv.WantError(t, load[ingest.DatasetSpec](t, "path: a.csv\nkind: chat").Validate(), "single_turn, rag")

	const whole = `{"path":"a.csv","fields":{"input":{"q":"$.a","p":{"expr":"b + 1"}}},"labels":{"ok":{"expr":"c == 1"}},"sampling":"random"}`
	spec := load[ingest.RecordedSpec](t, whole)
	if err := spec.Validate(); err != nil {
		t.Error(err)
	}
	wantJSON(t, spec, whole)
}

func FuzzRecorded(f *testing.F) {
	f.Add(`{"input":"a","output":"b","label":1,"tags":"x,y","retrieved":["d"]}`, "label == 1")
	f.Add(`{"messages":[{"role":"user","content":"a"}],"error":"x","label":"no"}`, `label in ["no"] ? a.b[0] : $env["c d"]`)
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, content, expression string) {
		testenv.WriteFile(t, dir, "a.jsonl", content)
		spec := ingest.RecordedSpec{Source: ingest.Source{Path: "a.jsonl"}, Labels: map[string]ingest.Column{"ok": {Expr: expression}}}
		for row, err := range ingest.Recorded(dir, spec) {
			if err == nil && (len(row.Execution.Trace.Steps) == 0 || !row.HasCase && row.Item.Name == "") {
				t.Errorf("a row with no steps, or no way to its item: %+v", row)
			}
		}
	})
}
