// Command library uses the public Go packages as a user's program would, for the
// benchmarks to time. It works on the project in the present folder.
//
//	library evaluate|report ARM
package main

import (
	"context"
	"errors"
	"log"
	"os"

	"github.com/assay-eval/assay"
)

func main() {
	if err := run(context.Background(), os.Args[1:]); err != nil {
		log.Println(err)
		os.Exit(2)
	}
}

func run(ctx context.Context, args []string) error {
	if len(args) != 2 {
		return errors.New("usage: library evaluate|report ARM")
	}
	assay.RegisterFunc("echo", func(_ context.Context, input string) (string, error) { return "You asked: " + input, nil })
	project, err := assay.Open(ctx, ".")
	if err != nil {
		return err
	}
	if args[0] == "evaluate" {
		_, err = project.Evaluate(ctx, assay.Options{Arms: args[1:]})
	} else {
		_, err = project.Report(ctx, args[1])
	}
	return errors.Join(err, project.Close())
}
