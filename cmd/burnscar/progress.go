package main

import (
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"
)

const progressSteps = 1000

// progress is a bar on standard error, shown only if that is a terminal. It is safe for concurrent use.
type progress struct{ bar *progressbar.ProgressBar }

func newProgress(command *cobra.Command, title string) *progress {
	file, isFile := command.ErrOrStderr().(*os.File)
	return &progress{progressbar.NewOptions(progressSteps,
		progressbar.OptionSetVisibility(isFile && term.IsTerminal(int(file.Fd()))),
		progressbar.OptionSetWriter(command.ErrOrStderr()),
		progressbar.OptionSetDescription(title),
		progressbar.OptionSetRenderBlankState(true),
		progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionClearOnFinish(),
	)}
}

// set shows the share of the work that is done.
func (p *progress) set(share float64) { _ = p.bar.Set(min(int(share*progressSteps), progressSteps-1)) }

func (p *progress) finish() { _ = p.bar.Finish() }
