package estimate

// Run is what one map of a whole tile takes on two cores.
type Run struct {
	Seconds, ReadBytes, WrittenBytes float64
}

const megabyte = 1e6

// The mapper's runs: provisional, not yet measured. After a change, run `go test ./internal/estimate -update`.
var (
	dailyOneFire    = Run{Seconds: 20, ReadBytes: 500 * megabyte, WrittenBytes: 1 * megabyte}
	dailyEverywhere = Run{Seconds: 60, ReadBytes: 2500 * megabyte, WrittenBytes: 5 * megabyte}
	monthlyOneFire  = Run{Seconds: 40, ReadBytes: 1200 * megabyte, WrittenBytes: 1 * megabyte}
	monthlyAllOver  = Run{Seconds: 150, ReadBytes: 6000 * megabyte, WrittenBytes: 15 * megabyte}
)
