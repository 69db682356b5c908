package cli

import (
	"errors"
	"strconv"
	"strings"

	"github.com/spf13/pflag"
)

// textFlags lists, under what the help calls their values, the flags that take
// text which is not a name.
var textFlags = map[string]string{
	"file":     "out sign key observations bundle from-file",
	"text":     "reason note claim conclusion definition hypothesis question search title uncertainty change rule",
	"function": "python javascript",
	"address":  "listen host",
	"variable": "public-key-env secret-key-env",
	"regex":    "redact",
	"digest":   "digest",
	"tag":      "tag",
	"expr":     "where",
	"share":    "sample",
	"char":     "separator",
	"word":     "format verdict",
}

// placeholderOf says what a flag takes, in place of its type in Go. It returns
// "" for a flag whose type already says so.
func placeholderOf(flag *pflag.Flag) string {
	switch flag.Value.Type() {
	case "int", "uint", "float64":
		return "number"
	case "stringToString":
		return "key=value"
	case "string", "stringArray", "stringSlice":
		for placeholder, names := range textFlags {
			if strings.Contains(" "+names+" ", " "+flag.Name+" ") {
				return placeholder
			}
		}
		return "name"
	}
	return ""
}

// describe has a flag speak of its value in the user's words, in the help and in errors.
func describe(flag *pflag.Flag) {
	if placeholder := placeholderOf(flag); placeholder != "" {
		flag.Value = described{flag.Value, placeholder}
		flag.DefValue = strings.Trim(flag.DefValue, "[]")
	}
}

type described struct {
	pflag.Value
	placeholder string
}

// Type names the value in the help.
func (d described) Type() string { return d.placeholder }

// Set reads the flag's text.
func (d described) Set(text string) error {
	err := d.Value.Set(text)
	switch {
	case !errors.As(err, new(*strconv.NumError)):
		return err
	case d.Value.Type() != "float64":
		return errors.New("give a whole number, such as 50")
	default:
		return errors.New("give a number, such as 2.5")
	}
}
