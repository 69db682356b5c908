package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"hash/fnv"
	"regexp"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"

	"github.com/assay-eval/assay/internal/text/secret"
	"github.com/assay-eval/assay/notice"
)

// Server is the PostgreSQL side of a store.
type Server struct {
	// Config connects to the project's schema. It must be copied to be changed.
	Config *pgx.ConnConfig
	// Schema holds all of the project's tables.
	Schema string

	read, write *sql.DB
	turns       chan struct{}
	locks       advisoryLocks
	commits     committer
	outage      outage
}

// Server returns nil for a store in SQLite.
func (s *Store) Server() *Server {
	server, _ := s.backend.(*Server)
	return server
}

// The length leaves room for the names that the job queue derives from a schema's.
var projectName = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,39}$`)

// sessionSettings apply unless the URL sets them.
var sessionSettings = map[string]string{
	"application_name": "assay",
	// Queries are written to follow indexes, and tables grow faster than their
	// statistics: a plan made for a new run's few rows must also suit a million.
	"enable_seqscan":  "off",
	"plan_cache_mode": "force_generic_plan",
	"jit":             "off",
	// A machine that vanishes gives up its locks within a minute.
	"idle_in_transaction_session_timeout": "45s",
	"tcp_keepalives_idle":                 "15",
	"tcp_keepalives_interval":             "5",
	"tcp_keepalives_count":                "3",
	"default_transaction_isolation":       "read committed",
}

func openPostgres(ctx context.Context, at Location) (*Store, error) {
	if at.Project == "" {
		return nil, notice.Errorf(notice.InvalidFile, "a project on PostgreSQL needs a name, which keeps it apart from others on the server: add a line such as `name: support-bot` to assay.yaml")
	}
	if !projectName.MatchString(at.Project) {
		return nil, notice.Errorf(notice.InvalidFile, "the project's name %q cannot name a schema: use up to 40 lower-case letters, digits, - and _", at.Project)
	}
	config, err := parseURL(at.URL)
	if err != nil {
		return nil, err
	}
	s := &Server{Config: config, Schema: "assay_" + strings.ReplaceAll(at.Project, "-", "_")}
	config.RuntimeParams["search_path"] = s.Schema
	s.read, s.write = stdlib.OpenDB(*config), stdlib.OpenDB(*config)
	s.turns = make(chan struct{}, readers)
	s.read.SetMaxIdleConns(readers + 2)
	if at.Worker {
		s.read.SetMaxOpenConns(workerReaders)
	}
	s.read.SetConnMaxIdleTime(time.Minute)
	s.locks.server, s.outage.warn = s, at.Warn
	s.commits = newCommitter(s, at.Worker)
	if err := s.create(ctx); err != nil {
		return nil, errors.Join(s.explain(err), s.close())
	}
	return open(ctx, s)
}

// workerReaders is small, because a server has many workers and few connections.
const workerReaders = 3

func (s *Server) rowReads() chan struct{} { return s.turns }

// parseURL never repeats the URL in an error, as it may hold a password.
func parseURL(url string) (*pgx.ConnConfig, error) {
	if secret.Getenv("ASSAY_DATABASE_URL") == url {
		_, _ = secret.Get("ASSAY_DATABASE_URL") // so that it is scrubbed from what applications print
	}
	url, err := secret.Expand(url)
	if err != nil {
		return nil, fmt.Errorf("database: %w", err)
	}
	config, err := pgx.ParseConfig(url)
	isURL := strings.HasPrefix(url, "postgres://") || strings.HasPrefix(url, "postgresql://")
	if err != nil || !isURL || strings.Contains(config.Database, "@") {
		return nil, notice.Errorf(notice.InvalidFile, "the database URL cannot be used: write postgres://USER:PASSWORD@HOST:PORT/DATABASE, and check any options after it. "+
			"Percent-encode punctuation in the password, or give it in PGPASSWORD")
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = 10 * time.Second
	}
	for name, value := range sessionSettings {
		if _, set := config.RuntimeParams[name]; !set {
			config.RuntimeParams[name] = value
		}
	}
	return config, nil
}

// create makes the schema, unless an administrator has. Tables named live_ hold
// the state of running processes, and no evidence.
func (s *Server) create(ctx context.Context) error {
	var hasSchema, hasTables bool
	err := s.read.QueryRowContext(ctx, `SELECT current_schema() IS NOT NULL, to_regclass('live_holds') IS NOT NULL`).Scan(&hasSchema, &hasTables)
	if err != nil || hasTables {
		return err
	}
	script := fmt.Sprintf("SELECT pg_advisory_xact_lock(%d);", s.key("create"))
	if !hasSchema {
		script += "CREATE SCHEMA IF NOT EXISTS " + s.Schema + ";"
	}
	_, err = s.write.ExecContext(ctx, script+`
		CREATE TABLE IF NOT EXISTS live_commits (writer TEXT PRIMARY KEY, serial BIGINT NOT NULL);
		CREATE TABLE IF NOT EXISTS live_holds (name TEXT PRIMARY KEY, holder TEXT NOT NULL)`)
	return err
}

// key numbers an advisory lock. The numbers are common to a whole database.
func (s *Server) key(name string) int64 {
	hash := fnv.New64a()
	hash.Write([]byte(s.Schema + " " + name))
	return int64(hash.Sum64())
}

// String names the store, without the password.
func (s *Server) String() string {
	return fmt.Sprintf("%s:%d/%s (schema %s)", s.Config.Host, s.Config.Port, s.Config.Database, s.Schema)
}

func (s *Server) pools() (read, write *sql.DB) { return s.read, s.write }

var postgresDialect = dialect{
	goose: goose.DialectPostgres,
	begin: "BEGIN",
	ddl: strings.NewReplacer(
		"{row_id}", "BIGINT GENERATED BY DEFAULT AS IDENTITY PRIMARY KEY",
		"{row_ref}", "BIGINT PRIMARY KEY",
		"{blob}", "BYTEA",
		"{clustered}", "",
		// Text sorts by its bytes, as in SQLite, whatever the server's locale.
		" TEXT ", ` TEXT COLLATE "C" `,
		" TEXT,", ` TEXT COLLATE "C",`,
	),
}

func (s *Server) dialect() dialect { return postgresDialect }

func (s *Server) lock(ctx context.Context, name string) (func(), error) {
	return s.locks.take(ctx, name)
}

func (s *Server) explain(err error) error {
	var advice string
	switch code := sqlState(err); {
	case strings.HasPrefix(code, "28"):
		advice = "the server refused the user or the password. Check the database URL"
	case code == "3D000":
		advice = "there is no such database. Make it with createdb, or correct the URL"
	case code == "42501":
		advice = "the user lacks a privilege. Grant it CREATE on the database, or make it the schema's owner"
	case code == "53100":
		advice = "the server's disk is full. Free some space and run the command again; what was stored before is safe"
	case code == "53300":
		advice = "the server has no connection left. Raise max_connections, or run fewer workers"
	case disconnected(err):
		advice = "the server cannot be reached. Check that it is running, and the database URL"
	case code == "":
		return err
	default:
		return fmt.Errorf("store %s: %w", s, err)
	}
	return fmt.Errorf("store %s: %s (%w)", s, advice, err)
}

// sqlState returns the server's code for an error, or "" if it is not the server's.
func sqlState(err error) string {
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
		return failure.Code
	}
	return ""
}

func (s *Server) close() error {
	s.commits.close()
	s.locks.close()
	return errors.Join(s.read.Close(), s.write.Close())
}
