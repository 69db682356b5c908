// Package ingest turns files of cases and of recorded outputs into items and
// executions. It streams: memory does not grow with the file.
package ingest

import "github.com/assay-eval/assay/evidence"

// Source is a file of rows, and how to read them.
type Source struct {
	Path      string `json:"path" jsonschema:"The file, relative to the project folder."`
	Format    string `json:"format,omitempty" jsonschema:"jsonl, json, csv, tsv, yaml, xlsx or parquet. The default follows the file's extension. For traces: otlp, langfuse, inspect, promptfoo, or traces for what assay import wrote."`
	Encoding  string `json:"encoding,omitempty" jsonschema:"The file's encoding, such as windows-1252, if it is not UTF-8 and has no byte-order mark."`
	Separator string `json:"separator,omitempty" jsonschema:"The character between a CSV file's cells. The default is the one that its header uses."`
	Sheet     string `json:"sheet,omitempty" jsonschema:"The sheet to read, if a workbook has several."`
	HeaderRow int    `json:"header_row,omitzero" jsonschema:"The row of a CSV file or a sheet that names the columns, counted from 1. The default skips titles and empty rows."`
	RowsUnder string `json:"rows_under,omitempty" jsonschema:"The key of the list of rows, in a JSON file that is one object. Dots join nested keys, as in run.results."`
	Where     string `json:"where,omitempty" jsonschema:"An expression over a row's columns. Only rows for which it is true are read."`
	Fields    Fields `json:"fields,omitzero" jsonschema:"The column, JSONPath or expression that gives each field, where the names differ."`
	// WholeConversations needs no setting for a recorded arm, which knows that a row has no output.
	WholeConversations bool `json:"whole_conversations,omitzero" jsonschema:"Messages that end with the user's turn are a finished conversation, not a question to answer, unless the row has an output."`
	// Metadata is the way out when a column only looks like a field.
	Metadata []string `json:"metadata,omitempty" jsonschema:"Columns to keep as plain metadata, although they have a field's name or nearly so."`
}

// Fields says where each field of a row is. One that is left out is read from
// the column of its own name, if there is one.
type Fields struct {
	ID          Column `json:"id,omitzero" jsonschema:"The row's name. It joins recorded rows to a dataset's items."`
	Input       Column `json:"input,omitzero" jsonschema:"What the application is given: text, or an object, which may be put together from several columns."`
	Contexts    Column `json:"contexts,omitzero" jsonschema:"Documents given to the application: a list of texts, or of objects with text and id."`
	Reference   Column `json:"reference,omitzero" jsonschema:"The right answer, or a list of acceptable ones."`
	Relevant    Column `json:"relevant,omitzero" jsonschema:"The documents that should be retrieved: a list of IDs, or a map from ID to grade."`
	Expect      Column `json:"expect,omitzero" jsonschema:"The row's own checks and rubrics."`
	GroupID     Column `json:"group_id,omitzero" jsonschema:"Joins rows that are not independent, such as the turns of one conversation."`
	Tags        Column `json:"tags,omitzero" jsonschema:"Names to slice the results by."`
	History     Column `json:"history,omitzero" jsonschema:"The chat messages that come before the input."`
	Fixtures    Column `json:"fixtures,omitzero" jsonschema:"The state that an execution starts from."`
	Participant Column `json:"participant,omitzero" jsonschema:"Who plays the user after the first reply: a list of fixed turns, or a participant."`
	Attachments Column `json:"attachments,omitzero" jsonschema:"Paths of files that go with the input, relative to the project folder."`

	Output    Column `json:"output,omitzero" jsonschema:"The application's recorded answer."`
	OutputA   Column `json:"output_a,omitzero" jsonschema:"The first answer of a recorded pair."`
	OutputB   Column `json:"output_b,omitzero" jsonschema:"The second answer of a recorded pair."`
	Messages  Column `json:"messages,omitzero" jsonschema:"A transcript: the whole conversation, or the turns that the output answers."`
	Retrieved Column `json:"retrieved,omitzero" jsonschema:"The documents that the application retrieved, in order."`
	Repeat    Column `json:"repeat,omitzero" jsonschema:"The number of the trial, when a case was run several times."`
	LatencyMS Column `json:"latency_ms,omitzero" jsonschema:"How long the application took, in milliseconds."`
	CostUSD   Column `json:"cost_usd,omitzero" jsonschema:"What the execution cost, in US dollars."`
	Error     Column `json:"error,omitzero" jsonschema:"The application's error, in rows where it failed."`
	Captured  Column `json:"captured,omitzero" jsonschema:"The whole trace, as assay export writes it."`
	ToolCalls Column `json:"tool_calls,omitzero" jsonschema:"The calls made before the answer: objects with name, arguments and an optional result. No column is read unless it is named here."`
	Started   Column `json:"started,omitzero" jsonschema:"When the trace began, for reports by day."`
}

// DatasetSpec is a dataset as the project file declares it.
type DatasetSpec struct {
	Source
	Kind       evidence.Kind `json:"kind,omitempty" jsonschema:"single_turn (the default), rag, pairwise or agent."`
	Provenance string        `json:"provenance,omitempty" jsonschema:"Where the data came from."`
	Rights     string        `json:"rights,omitempty" jsonschema:"The licence or consent under which the data is used."`
	Purpose    string        `json:"purpose,omitempty" jsonschema:"What the data may be used for, in words."`
	Retention  string        `json:"retention,omitempty" jsonschema:"How long the data may be kept."`
	Scope
}

// Scope limits which arms are run on a dataset.
type Scope struct {
	Tenant string   `json:"tenant,omitempty" jsonschema:"Whose data it is. Only arms with the same tenant are run on it."`
	Goals  []string `json:"goals,omitempty" jsonschema:"What it may be used for. Only arms that name one of these goals are run on it."`
}

// RecordedSpec is an arm whose outputs are read from a file.
type RecordedSpec struct {
	Source
	Labels     map[string]Column `json:"labels,omitempty" jsonschema:"For each criterion, the column or expression that holds its labels."`
	Sampling   evidence.Sampling `json:"sampling,omitempty" jsonschema:"How the labelled rows were chosen: random or handpicked. Required when only some rows have a label."`
	LabelledBy evidence.Source   `json:"labelled_by,omitempty" jsonschema:"Who or what made the labels: person (the default), model or rule."`
	Scores     map[string]string `json:"scores,omitempty" jsonschema:"For arms that share a row: each name that criteria and metrics read, and the column or JSONPath that holds this arm's verdict or score."`
	// OnSkipped, if set, is told the place of each row of totals or units that is left out.
	OnSkipped func(place string) `json:"-"`
	// Kind is that of the arm's dataset. The caller may set it, to have the rows
	// checked against it.
	Kind evidence.Kind `json:"-"`
}

// Row is one row of a file, mapped.
type Row struct {
	// Place says where the row is, as in "cases.csv, row 12".
	Place string
	// Item has every column that no field took whole in its Metadata.
	Item evidence.Item
	// HasCase is false for a recorded row that has only an id to join by.
	HasCase bool
	// Execution leaves Trace.Case and Record to the caller, who knows which item
	// the row belongs to. If HasCase is false, its steps may lack the user's.
	Execution evidence.Execution
	// Key identifies a recorded arm's whole source row, whatever the mapping.
	Key evidence.ID
	// Spans counts the spans of an imported trace.
	Spans int
	// Labels holds the row's label for each criterion that it has one for.
	Labels map[string]evidence.Outcome
}
