package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/web"
)

const defaultListen = "127.0.0.1:7707"

func (a *program) uiCommand() *cobra.Command {
	var (
		listen    string
		noBrowser bool
		options   web.Options
	)
	cmd := &cobra.Command{
		Use:        "ui",
		SuggestFor: []string{"view", "serve"},
		Short:      "Read results, label blind and review traces in a browser",
		Long: `Serve the project's pages until stopped. By default they open only on this machine, and only with the key
in the link that is printed. A browser keeps the key in a cookie. A script sends the contents of .assay/ui-key
as a bearer token. From a terminal, the link is also opened in your browser.

With --shared, or at any address but loopback, every visitor needs a token from assay tokens, and each
request is logged to stderr as a JSON line. assay speaks plain HTTP: put a proxy with TLS in front.`,
		Example: `  assay ui
  assay ui --as ada
  assay ui --listen 0.0.0.0:7707    # for a team`,
		Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if _, _, err := net.SplitHostPort(listen); err != nil {
				return usageError(cmd, fmt.Errorf("--listen takes a host and a port, such as %s", defaultListen))
			}
			options.Shared = options.Shared || !web.IsLoopback(listen)
			if options.Shared && cmd.Flags().Changed("as") {
				return usageError(cmd, errors.New("--as is for one user: on a shared server each token gives its own name"))
			}
			if err := app.CheckActor(options.Actor); err != nil && cmd.Flags().Changed("as") {
				return usageError(cmd, fmt.Errorf("--as: %w", err))
			}
			return a.serveUI(cmd.Context(), listen, options, !noBrowser && isTerminal(a.stdout))
		},
	}
	cmd.Flags().StringVar(&listen, "listen", defaultListen, "serve at this `address`; port 0 takes any free one")
	cmd.Flags().BoolVar(&options.Shared, "shared", false, "ask every visitor for a token, as behind a proxy")
	cmd.Flags().BoolVar(&noBrowser, "no-browser", false, "print the link without opening it")
	cmd.Flags().StringVar(&options.Actor, "as", "", "label and review under this `name` (default: the system's user)")
	cmd.Flags().Var(newChoice(&options.Source, evidence.ByPerson, evidence.ByModel), "source", "who answers: say model if one drives the browser (default: person)")
	return cmd
}

func (a *program) serveUI(ctx context.Context, listen string, options web.Options, openBrowser bool) (err error) {
	a.keepResults = true
	options.App = a.app()
	if err := options.App.Open(ctx); err != nil {
		return err
	}
	level := slog.LevelWarn
	var key app.UIKey
	if options.Shared {
		level, err = slog.LevelInfo, options.App.CheckShareable(ctx)
	} else {
		key, err = options.App.UIKey()
	}
	if err != nil {
		return err
	}
	options.Key = key.Key
	options.Log = slog.New(slog.NewJSONHandler(a.stderr, &slog.HandlerOptions{Level: level}))
	listener, err := net.Listen("tcp", listen)
	if errors.Is(err, syscall.EADDRINUSE) && listen == defaultListen {
		listener, err = net.Listen("tcp", "127.0.0.1:0") // another project is being served
	}
	if err != nil {
		return fmt.Errorf("--listen: %w", err)
	}
	pages, err := web.New(ctx, options)
	if err != nil {
		return err
	}
	server := &http.Server{
		Handler: pages, ReadHeaderTimeout: 10 * time.Second, ReadTimeout: time.Minute, IdleTimeout: 2 * time.Minute,
		ErrorLog: slog.NewLogLogger(options.Log.Handler(), slog.LevelError),
	}
	ctx, restore := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer restore()
	link := web.KeyedLink(listener.Addr().String(), key.Key)
	if openBrowser && !options.Shared {
		remove, err := openInBrowser(filepath.Dir(key.Path), link)
		if err != nil {
			return err
		}
		defer remove()
	}
	fmt.Fprintf(a.stdout, "Open %s in a browser. Ctrl-C stops the server.\n", link)
	go a.app().Warm(ctx)
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	// Labels on their way in are saved. A second signal ends the process at once.
	restore()
	return server.Shutdown(context.WithoutCancel(ctx))
}
