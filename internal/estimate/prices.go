package estimate

import "github.com/burnscar/burnscar/internal/stack"

// List prices in us-west-2, in dollars, without the free tier. docs/cost.md dates them.
const (
	perGigabyteSecond = 0.0000166667
	perInvocation     = 0.20 / 1e6
	perPut            = 0.005 / 1e3
	perGet            = 0.0004 / 1e3
	perGigabyteMonth  = 0.023
	perQueueRequest   = 0.50 / 1e6
	perAlarmMonth     = 0.10
	perMetricMonth    = 0.30
	perDashboardMonth = 3.00
)

// usage is what a piece of work takes from AWS.
type usage struct {
	size                            stack.Size
	seconds, puts, gets, queueCalls float64
}

func (u usage) dollars() float64 {
	return u.seconds*float64(u.size.Megabytes)/1024*perGigabyteSecond + perInvocation +
		u.puts*perPut + u.gets*perGet + u.queueCalls*perQueueRequest
}
