package estimate

// Run is what one map of a whole tile takes on two cores.
type Run struct {
	Seconds, ReadBytes, WrittenBytes float64
}

const megabyte = 1e6

// The mapper's runs over HTTP, from the benchmark in docs/performance.md.
var (
	dailyOneFire    = Run{Seconds: 5, ReadBytes: 286 * megabyte, WrittenBytes: 1 * megabyte}
	dailyEverywhere = Run{Seconds: 24, ReadBytes: 1748 * megabyte, WrittenBytes: 26 * megabyte}
	monthlyAllOver  = Run{Seconds: 67, ReadBytes: 4218 * megabyte, WrittenBytes: 48 * megabyte}
	// Not measured: dailyOneFire, scaled from 10 dates to 24.
	monthlyOneFire = Run{Seconds: 12, ReadBytes: 690 * megabyte, WrittenBytes: 1 * megabyte}
)
