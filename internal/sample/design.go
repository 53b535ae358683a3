package sample

import (
	"github.com/burnscar/burnscar/internal/calendar"
)

// Design is what must stay the same for a run to carry on from another.
type Design struct {
	Seed   uint64          `json:"seed"`
	Period calendar.Period `json:"period"`
	// PerCluster is the most series taken at the fires of one tile and month.
	PerCluster int `json:"per_cluster"`
}
