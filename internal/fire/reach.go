package fire

import (
	"math"

	"github.com/paulmach/orb"

	"github.com/burnscar/burnscar/internal/calendar"
	"github.com/burnscar/burnscar/internal/grid"
)

// Land further than this from every detection is taken as unburned (paper 2.1.5).
const (
	ReachMetres              = 20_000
	ReachDays   calendar.Day = 40

	reachPixels = ReachMetres / grid.PixelMetres
)

// ReachBox returns a box that holds every detection within reach of the window.
func ReachBox(tile grid.Tile, window grid.Window) orb.Bound {
	return tile.Bound(window.Inset(-reachPixels))
}

// InReach reports whether any detection is within reach of the window during the period.
func InReach(detections []Detection, tile grid.Tile, window grid.Window, period calendar.Period) bool {
	period = period.Widen(ReachDays)
	for _, d := range detections {
		if period.Contains(calendar.DayOf(d.Time)) {
			if column, row := tile.ToPixel(d.Point); distanceTo(window, column, row) <= reachPixels {
				return true
			}
		}
	}
	return false
}

// distanceTo returns the distance in pixels from a point to the nearest part of a window.
func distanceTo(w grid.Window, column, row float64) float64 {
	return math.Hypot(
		max(float64(w.Min.X)-column, column-float64(w.Max.X), 0),
		max(float64(w.Min.Y)-row, row-float64(w.Max.Y), 0),
	)
}
