package main

import (
	"encoding/json"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/burnscar/burnscar/internal/calendar"
	"github.com/burnscar/burnscar/internal/fault"
)

// repeatListFlags rewrites `--fires a b` as `--fires a --fires b`, so that shell globs work.
func repeatListFlags(root *cobra.Command, args []string) []string {
	command, _, err := root.Find(args)
	if err != nil {
		return args
	}
	var rewritten []string
	list, hasValue := "", false
	for _, arg := range args {
		if strings.HasPrefix(arg, "-") {
			var name string
			name, _, hasValue = strings.Cut(strings.TrimPrefix(arg, "--"), "=")
			list = ""
			if flag := command.Flags().Lookup(name); flag != nil {
				if _, ok := flag.Value.(pflag.SliceValue); ok {
					list = "--" + name
				}
			}
		} else if list != "" {
			if hasValue {
				rewritten = append(rewritten, list)
			}
			hasValue = true
		}
		rewritten = append(rewritten, arg)
	}
	return rewritten
}

// dayFlag is a date that may be left out.
type dayFlag struct {
	day calendar.Day
	set bool
}

func (f *dayFlag) Type() string { return "DATE" }

func (f *dayFlag) Set(text string) error {
	f.set = true
	return f.day.UnmarshalText([]byte(text))
}

func (f *dayFlag) String() string {
	if !f.set {
		return ""
	}
	return f.day.String()
}

// periodFlags are --from and --to.
type periodFlags struct{ from, to dayFlag }

func (f *periodFlags) register(command *cobra.Command) {
	command.Flags().Var(&f.from, "from", "first day, as YYYY-MM-DD in UTC")
	command.Flags().Var(&f.to, "to", "last day, included")
}

func (f *periodFlags) period() (calendar.Period, error) {
	period := calendar.Period{From: f.from.day, To: f.to.day}
	if !f.from.set || !f.to.set {
		return period, fault.Invalidf("the dates are missing: give --from and --to, as YYYY-MM-DD")
	}
	if period.To < period.From {
		return period, fault.Invalidf("--from %s is after --to %s: swap them", period.From, period.To)
	}
	return period, nil
}

// printJSON writes a verb's result for --json.
func printJSON(command *cobra.Command, result any) error {
	encoder := json.NewEncoder(command.OutOrStdout())
	encoder.SetIndent("", "  ")
	return encoder.Encode(result)
}
