package target_test

import (
	"testing"

	"github.com/assay-eval/assay/evidence"
)

func TestWhatAServiceReports(t *testing.T) {
	const paths = "answer_path: a, tool_calls_path: '$.calls[*]', contexts_path: docs, messages_path: chat"
	for reply, want := range map[string]evidence.Activity{
		`{"a": "hi"}`: {},
		`{"a": "hi", "calls": null, "docs": null, "chat": []}`:          {},
		`{"a": "hi", "calls": []}`:                                      {ToolCalls: true},
		`{"a": "hi", "docs": []}`:                                       {Retrieval: true},
		`{"a": "hi", "chat": [{"role": "assistant", "content": "hi"}]}`: {ToolCalls: true},
	} {
		session, err := mustBuild(t, service(t, "application/json", reply, paths), "").Open(t.Context(), evidence.Setup{})
		if err == nil {
			_, err = session.Send(t.Context(), hello)
		}
		if err != nil {
			t.Fatal(err)
		}
		if got := session.(evidence.Reporter).Reported(); got != want {
			t.Errorf("%s reports %+v, want %+v", reply, got, want)
		}
	}
}
