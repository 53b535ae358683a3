// Package usage tells benchmarks what a process has taken of the machine.
package usage

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"syscall"
	"time"
)

// CPUTime returns what this process has used so far.
func CPUTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it cannot fail for the process itself
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

var highWaterMark = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

// PeakBytes returns the most memory that a process has held, and false once it has ended. The figure
// in its rusage would not do: Linux starts that from the peak of the parent.
func PeakBytes(pid int) (bytes int64, running bool) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	match := highWaterMark.FindSubmatch(status)
	if match == nil {
		return 0, false
	}
	kilobytes, _ := strconv.ParseInt(string(match[1]), 10, 64)
	return kilobytes << 10, true
}
