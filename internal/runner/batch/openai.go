package batch

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"mime/multipart"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-eval/assay/internal/model"
	"github.com/assay-eval/assay/internal/model/call"
	"github.com/assay-eval/assay/internal/store"
)

// openAI takes a batch in two steps: a file of calls, and then a batch that names the
// file. The file's ID is stored between them, and tells the batch from all others.
type openAI struct{ connection }

type openAIBatch struct {
	ID         string `json:"id"`
	Status     string `json:"status"`
	Endpoint   string `json:"endpoint"`
	CreatedAt  int64  `json:"created_at"`
	InputFile  string `json:"input_file_id"`
	OutputFile string `json:"output_file_id"`
	ErrorFile  string `json:"error_file_id"`
	Counts     struct {
		Total     int64 `json:"total"`
		Completed int64 `json:"completed"`
		Failed    int64 `json:"failed"`
	} `json:"request_counts"`
	Errors wireList[openAIFault] `json:"errors"`
}

type openAIFault struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

func (w openAIBatch) remote() remoteBatch {
	remote := remoteBatch{
		id: w.ID, created: time.Unix(w.CreatedAt, 0), endpoint: w.Endpoint, inputFile: w.InputFile,
		calls: w.Counts.Total, answered: w.Counts.Completed + w.Counts.Failed, succeeded: w.Counts.Completed,
		ended:       slices.Contains([]string{"completed", "failed", "expired", "cancelled"}, w.Status),
		cancelled:   w.Status == "cancelling" || w.Status == "cancelled",
		resultFiles: slices.DeleteFunc([]string{w.OutputFile, w.ErrorFile}, func(id string) bool { return id == "" }),
	}
	switch {
	case w.Status == "expired":
		remote.fault = "the batch expired"
	case w.Status == "failed" && len(w.Errors.Data) > 0:
		first := w.Errors.Data[0]
		remote.fault = "the batch failed: " + call.Excerpt(cmp.Or(first.Message, first.Code))
		remote.overflowed = first.Code == "token_limit_exceeded" || first.Code == "request_limit_exceeded"
	case w.Status == "failed":
		remote.fault = "the batch failed"
	}
	return remote
}

type openAIResult struct {
	ID       string `json:"custom_id"`
	Response struct {
		Status int            `json:"status_code"`
		Body   jsontext.Value `json:"body"`
	} `json:"response"`
	Error openAIFault `json:"error"`
}

func (w openAIResult) result() result {
	return result{w.ID, call.Response{Status: w.Response.Status, Body: w.Response.Body}, cmp.Or(w.Error.Message, w.Error.Code)}
}

func (openAI) line(id string, added model.BatchCall) []byte {
	return fmt.Appendf(nil, `{"custom_id":%q,"method":"POST","url":%q,"body":%s}`+"\n", id, added.Endpoint, added.Body)
}

func fileName(batch store.ProviderBatch) string { return "assay-" + batch.Token + ".jsonl" }

func (o openAI) create(ctx context.Context, d *draft, save func(store.ProviderBatch) error) error {
	batch := &d.batch
	if err := o.upload(ctx, d); err != nil {
		return err
	}
	if err := save(*batch); err != nil {
		return err
	}
	file, err := jsontext.AppendQuote(nil, batch.InputFile)
	if err != nil {
		return err
	}
	request := o.request(http.MethodPost, nil, "batches")
	request.Body = fmt.Appendf(nil, `{"input_file_id":%s,"endpoint":%q,"completion_window":"24h","metadata":{"assay":%q}}`, file, d.endpoint, batch.Token)
	var made openAIBatch
	_, err = o.do(ctx, request, &made)
	batch.RemoteID = made.ID
	return o.checkID(made.ID, err)
}

type openAIFile struct {
	ID   string `json:"id"`
	Name string `json:"filename"`
}

// upload sends the calls as a file. The batch's time of sending is then that of the reply.
func (o openAI) upload(ctx context.Context, d *draft) error {
	// Writing to memory cannot fail.
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	_ = form.WriteField("purpose", "batch")
	part, _ := form.CreateFormFile("file", fileName(d.batch))
	body.Grow(d.size + 1<<10)
	for _, line := range d.lines {
		_, _ = part.Write(line)
	}
	_ = form.Close()

	request := o.request(http.MethodPost, nil, "files")
	request.Body = body.Bytes()
	request.Header.Set("Content-Type", form.FormDataContentType())
	var file openAIFile
	now, err := o.do(ctx, request, &file)
	if err := o.checkID(file.ID, err); err != nil {
		return err
	}
	d.batch.InputFile, d.batch.SentMS = file.ID, now.UnixMilli()
	return nil
}

func (openAI) mayExist(batch store.ProviderBatch) bool { return batch.InputFile != "" }

func (o openAI) list(ctx context.Context, after string) (page, error) {
	return listBatches[openAIBatch](ctx, o.connection, o.request(http.MethodGet, url.Values{"limit": {"100"}, "after": {after}}, "batches"))
}

func (openAI) whose(_ context.Context, batch store.ProviderBatch, remote remoteBatch) (ownership, error) {
	if remote.inputFile == batch.InputFile {
		return isOurs, nil
	}
	return notOurs, nil
}

func (o openAI) get(ctx context.Context, id string) (remoteBatch, error) {
	var shown openAIBatch
	_, err := o.do(ctx, o.request(http.MethodGet, nil, "batches", id), &shown)
	return shown.remote(), o.checkID(shown.ID, err)
}

func (o openAI) results(ctx context.Context, remote remoteBatch, visit func(result) error) error {
	for _, file := range remote.resultFiles {
		if err := readResults[openAIResult](ctx, o.connection, o.request(http.MethodGet, nil, "files", file, "content"), visit); err != nil {
			return err
		}
	}
	return nil
}

func (o openAI) cancel(ctx context.Context, id string) error {
	_, err := o.do(ctx, o.request(http.MethodPost, nil, "batches", id, "cancel"), nil)
	return err
}

func (o openAI) remove(ctx context.Context, batch store.ProviderBatch) (gone bool, err error) {
	if batch.InputFile == "" {
		return o.removeUnheard(ctx, batch)
	}
	var remote remoteBatch
	if batch.RemoteID != "" {
		if remote, err = o.get(ctx, batch.RemoteID); err != nil && !hasStatus(err, http.StatusNotFound) {
			return false, err
		}
	}
	var faults []error
	for _, file := range append(remote.resultFiles, batch.InputFile) {
		faults = append(faults, o.delete(ctx, "files", file))
	}
	err = errors.Join(faults...)
	return err == nil, err
}

// removeUnheard deletes, by its name, a file whose ID was never heard. One that is not listed may still be arriving.
func (o openAI) removeUnheard(ctx context.Context, batch store.ProviderBatch) (gone bool, _ error) {
	for after := ""; ; {
		var listed wireList[openAIFile]
		now, err := o.do(ctx, o.request(http.MethodGet, url.Values{"purpose": {"batch"}, "after": {after}}, "files"), &listed)
		if err != nil {
			return hasStatus(err, http.StatusNotFound), err
		}
		for _, file := range listed.Data {
			if file.Name == fileName(batch) {
				err := o.delete(ctx, "files", file.ID)
				return err == nil, err
			}
			after = file.ID
		}
		if !listed.More || len(listed.Data) == 0 {
			return now.After(time.UnixMilli(batch.SentMS).Add(call.DefaultTimeout)), nil
		}
	}
}
