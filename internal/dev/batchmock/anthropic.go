package batchmock

import (
	"net/http"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const messagesPath = "/v1/messages"

func (s *Server) routeAnthropic() {
	const path = messagesPath + "/batches"
	s.route("POST "+path, s.createAnthropic)
	s.route("GET "+path, func(r *http.Request) (int, any) {
		return s.list(true, r.FormValue("after_id"), func(b *batch) object { return b.anthropic(r) })
	})
	s.routeBatch("GET "+path+"/{id}", func(b *batch, r *http.Request) (int, any) {
		s.look(b)
		return http.StatusOK, b.anthropic(r)
	})
	s.routeBatch("GET "+path+"/{id}/results", func(b *batch, _ *http.Request) (int, any) {
		if !b.ended {
			return refuse(http.StatusBadRequest, "the batch has not ended")
		}
		return http.StatusOK, b.anthropicResults()
	})
	s.routeBatch("POST "+path+"/{id}/cancel", func(b *batch, r *http.Request) (int, any) {
		b.cancelled = b.cancelled || !b.ended
		return http.StatusOK, b.anthropic(r)
	})
	s.routeBatch("DELETE "+path+"/{id}", func(b *batch, _ *http.Request) (int, any) {
		if !b.ended {
			return refuse(http.StatusBadRequest, "the batch has not ended")
		}
		b.deleted = true
		return http.StatusOK, object{"id": b.id, "type": "message_batch_deleted"}
	})
}

func (s *Server) createAnthropic(r *http.Request) (int, any) {
	var asked struct {
		Requests []struct {
			ID     string         `json:"custom_id"`
			Params jsontext.Value `json:"params"`
		} `json:"requests"`
	}
	if err := json.UnmarshalRead(r.Body, &asked, json.RejectUnknownMembers(true)); err != nil {
		return refuse(http.StatusBadRequest, "%v", err)
	}
	b := &batch{id: s.newID("msgbatch_"), endpoint: messagesPath}
	for _, one := range asked.Requests {
		b.requests = append(b.requests, &request{id: one.ID, body: one.Params})
	}
	if err := checkRequests(b.requests, 100_000); err != nil {
		return refuse(http.StatusBadRequest, "%v", err)
	}
	s.start(b, r)
	return http.StatusOK, b.anthropic(r)
}

// anthropic shows a batch. Every request counts as processing until the batch ends.
func (b *batch) anthropic(r *http.Request) object {
	counts := map[string]int{"processing": len(b.requests), "succeeded": 0, "errored": 0, "canceled": 0, "expired": 0}
	shown := object{
		"id": b.id, "type": "message_batch", "processing_status": "in_progress", "request_counts": counts, "results_url": nil,
		"created_at": b.created.UTC(), "expires_at": b.created.Add(24 * time.Hour).UTC(),
	}
	if b.cancelled {
		shown["processing_status"], shown["cancel_initiated_at"] = "canceling", b.created.UTC()
	}
	if b.ended {
		shown["processing_status"], shown["results_url"] = "ended", "http://"+r.Host+messagesPath+"/batches/"+b.id+"/results"
		counts["processing"] = 0
		for _, request := range b.requests {
			counts[request.anthropicType()]++
		}
	}
	return shown
}

func (r *request) anthropicType() string {
	switch {
	case r.status == http.StatusOK:
		return "succeeded"
	case r.status != 0:
		return "errored"
	case r.tried:
		return "expired"
	}
	return "canceled"
}

func (b *batch) anthropicResults() (lines []byte) {
	for _, r := range slices.Backward(b.requests) {
		result := object{"type": r.anthropicType()}
		if r.status == http.StatusOK {
			result["message"] = r.reply
		} else if r.status != 0 {
			result["error"] = r.reply
		}
		lines = append(lines, encode(object{"custom_id": r.id, "result": result})...)
		lines = append(lines, '\n')
	}
	return lines
}
