package store

import (
	"bytes"
	"context"
	"database/sql"
	"database/sql/driver"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/stdlib"
)

// A pipeline is sent when an answer is needed, or it holds this much.
const (
	pipelineStatements = 1000
	pipelineBytes      = 4 << 20
)

// pipeline holds back a transaction's statements, so that many share a round
// trip to the server. The failure of one therefore shows at a later statement.
type pipeline struct {
	conn  *sql.Conn
	batch pgx.Batch
	bytes int
	// reading counts the queries whose rows occupy the connection.
	reading int
}

func (p *pipeline) exec(query string, args []any) error {
	if _, err := p.queue(query, args); err != nil {
		return err
	}
	if p.reading == 0 && (p.batch.Len() >= pipelineStatements || p.bytes >= pipelineBytes) {
		return p.send()
	}
	return nil
}

// row sends the pipeline with a query for one row number at its end.
func (p *pipeline) row(query string, args []any) (row Row, err error) {
	queued, err := p.queue(query, args)
	if err != nil {
		return 0, err
	}
	found := false
	queued.Query(func(rows pgx.Rows) error {
		found = rows.Next()
		if found {
			return rows.Scan((*int64)(&row))
		}
		return rows.Err()
	})
	if err = p.send(); err == nil && !found {
		err = ErrNotFound
	}
	return row, err
}

func (p *pipeline) queue(query string, args []any) (*pgx.QueuedQuery, error) {
	values := make([]any, len(args))
	for i, arg := range args {
		value, err := driver.DefaultParameterConverter.ConvertValue(arg)
		if err != nil {
			return nil, err
		}
		if content, ok := value.([]byte); ok {
			value, p.bytes = bytes.Clone(content), p.bytes+len(content)
		}
		values[i] = value
	}
	return p.batch.Queue(query, values...), nil
}

// send does nothing on a nil pipeline.
func (p *pipeline) send() error {
	if p == nil || p.batch.Len() == 0 {
		return nil
	}
	batch := p.batch
	p.batch, p.bytes = pgx.Batch{}, 0
	return p.conn.Raw(func(raw any) error {
		ctx, conn := context.Background(), raw.(*stdlib.Conn).Conn()
		for _, queued := range batch.QueuedQueries {
			statement, err := conn.Prepare(ctx, queued.SQL, queued.SQL) // once a connection
			if err != nil {
				return err
			}
			for i := range min(len(queued.Arguments), len(statement.ParamOIDs)) {
				queued.Arguments[i] = fit(queued.Arguments[i], statement.ParamOIDs[i])
			}
		}
		return conn.SendBatch(ctx, &batch).Close()
	})
}

// fit converts a value that SQLite would take for a column of the given type.
func fit(value any, column uint32) any {
	switch value := value.(type) {
	case string:
		if column == pgtype.ByteaOID {
			return []byte(value)
		}
		// Names such as a provider's build must not cost the result that carries them.
		return strings.ToValidUTF8(strings.ReplaceAll(value, "\x00", "\uFFFD"), "\uFFFD")
	case int64:
		if column == pgtype.BoolOID {
			return value != 0
		}
	case bool:
		if column == pgtype.BoolOID {
			return value
		}
		if value {
			return int64(1)
		}
		return int64(0)
	}
	return value
}
