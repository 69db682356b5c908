package batchmock

import (
	"bytes"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

type file struct {
	name, purpose string
	content       []byte
}

func (s *Server) routeOpenAI() {
	s.route("POST /v1/files", s.upload)
	s.route("GET /v1/files", func(r *http.Request) (int, any) {
		found := []object{}
		for id, f := range s.files {
			if f.purpose == r.FormValue("purpose") {
				found = append(found, object{"id": id, "object": "file", "filename": f.name})
			}
		}
		return http.StatusOK, object{"object": "list", "data": found, "has_more": false}
	})
	s.routeFile("GET /v1/files/{id}/content", func(id string) any { return s.files[id].content })
	s.routeFile("DELETE /v1/files/{id}", func(id string) any {
		delete(s.files, id)
		return object{"id": id, "object": "file", "deleted": true}
	})
	s.route("POST /v1/batches", s.createOpenAI)
	s.route("GET /v1/batches", func(r *http.Request) (int, any) { return s.list(false, r.FormValue("after"), (*batch).openAI) })
	s.routeBatch("GET /v1/batches/{id}", func(b *batch, _ *http.Request) (int, any) {
		s.look(b)
		return http.StatusOK, b.openAI()
	})
	s.routeBatch("POST /v1/batches/{id}/cancel", func(b *batch, _ *http.Request) (int, any) {
		if b.ended {
			return refuse(http.StatusConflict, "Cannot cancel a batch that has ended.")
		}
		b.cancelled = true
		return http.StatusOK, b.openAI()
	})
}

func (s *Server) routeFile(pattern string, serve func(id string) any) {
	s.route(pattern, func(r *http.Request) (int, any) {
		if _, ok := s.files[r.PathValue("id")]; !ok {
			return refuse(http.StatusNotFound, "no such file")
		}
		return http.StatusOK, serve(r.PathValue("id"))
	})
}

func (s *Server) upload(r *http.Request) (int, any) {
	const mostBytes = 200e6
	part, header, err := r.FormFile("file")
	if err != nil {
		return refuse(http.StatusBadRequest, "%v", err)
	}
	defer part.Close()
	content, err := io.ReadAll(part)
	if err != nil || r.FormValue("purpose") != "batch" || !strings.HasSuffix(header.Filename, ".jsonl") || len(content) > mostBytes {
		return refuse(http.StatusBadRequest, "a batch's file has the purpose batch, ends in .jsonl and holds at most 200 MB")
	}
	id := s.newID("file-")
	s.files[id] = file{header.Filename, "batch", content}
	return http.StatusOK, object{"id": id, "object": "file", "filename": header.Filename, "purpose": "batch", "bytes": len(content)}
}

func (s *Server) createOpenAI(r *http.Request) (int, any) {
	var asked struct {
		File     string            `json:"input_file_id"`
		Endpoint string            `json:"endpoint"`
		Window   string            `json:"completion_window"`
		Metadata map[string]string `json:"metadata"`
	}
	err := json.UnmarshalRead(r.Body, &asked, json.RejectUnknownMembers(true))
	if err != nil || asked.Window != "24h" || asked.Endpoint != "/v1/chat/completions" && asked.Endpoint != "/v1/responses" {
		return refuse(http.StatusBadRequest, "give input_file_id, a known endpoint and the completion_window 24h")
	}
	b := &batch{id: s.newID("batch_"), endpoint: asked.Endpoint, inputFile: asked.File, metadata: asked.Metadata}
	for text := range bytes.Lines(s.files[asked.File].content) {
		var line struct {
			ID     string         `json:"custom_id"`
			Method string         `json:"method"`
			URL    string         `json:"url"`
			Body   jsontext.Value `json:"body"`
		}
		if err := json.Unmarshal(text, &line); err != nil || line.Method != http.MethodPost || line.URL != asked.Endpoint {
			return refuse(http.StatusBadRequest, "line %d is no POST to the batch's endpoint", len(b.requests)+1)
		}
		b.requests = append(b.requests, &request{id: line.ID, body: line.Body})
	}
	if err := checkRequests(b.requests, 50_000); err != nil {
		return refuse(http.StatusBadRequest, "%v", err)
	}
	queued := len(b.requests)
	for _, other := range s.batches {
		if !other.ended {
			queued += len(other.requests)
		}
	}
	b.overflowed = s.MostQueued > 0 && queued > s.MostQueued
	s.start(b, r)
	return http.StatusOK, b.openAI()
}

// writeResults makes the files of a batch that has ended.
func (s *Server) writeResults(b *batch) {
	for _, r := range slices.Backward(b.requests) {
		line, into := object{"id": s.newID("batch_req_"), "custom_id": r.id, "response": nil, "error": nil}, &b.errorFile
		switch {
		case r.status != 0:
			line["response"] = object{"status_code": r.status, "body": r.reply}
		case r.tried:
			line["error"] = object{"code": "batch_expired", "message": "The completion window ended first."}
		default:
			line["error"] = object{"code": "batch_cancelled", "message": "The batch was cancelled."}
		}
		if r.status == http.StatusOK {
			into = &b.outputFile
		}
		if *into == "" {
			*into = s.newID("file-")
		}
		content := append(append(s.files[*into].content, encode(line)...), '\n')
		s.files[*into] = file{*into + ".jsonl", "batch_output", content}
	}
}

func (b *batch) openAI() object {
	succeeded, errored := b.count()
	shown := object{
		"id": b.id, "object": "batch", "endpoint": b.endpoint, "completion_window": "24h", "created_at": b.created.Unix(),
		"input_file_id": b.inputFile, "output_file_id": nil, "error_file_id": nil, "metadata": b.metadata,
		"request_counts": object{"total": len(b.requests), "completed": succeeded, "failed": errored},
	}
	for name, id := range map[string]string{"output_file_id": b.outputFile, "error_file_id": b.errorFile} {
		if id != "" {
			shown[name] = id
		}
	}
	switch {
	case b.overflowed:
		shown["status"] = "failed"
		shown["errors"] = object{"object": "list", "data": []object{{"code": "token_limit_exceeded", "message": "Enqueued token limit reached."}}}
	case b.cancelled && b.ended:
		shown["status"] = "cancelled"
	case b.cancelled:
		shown["status"] = "cancelling"
	case !b.ended:
		shown["status"] = "in_progress"
	case succeeded+errored < len(b.requests):
		shown["status"] = "expired"
	default:
		shown["status"] = "completed"
	}
	return shown
}
