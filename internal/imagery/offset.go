package imagery

import (
	"errors"

	"github.com/burnscar/burnscar/internal/burn"
	"github.com/burnscar/burnscar/internal/raster"
	"github.com/burnscar/burnscar/internal/scene"
)

// testOffset finds from the pixels whether DNs carry the +1000 offset. Vegetation and water are
// dark in the red, so without the offset most of them lie below 1000, and with it hardly any can.
func (g *granule) testOffset() (float64, error) {
	const (
		side        = 343 // the coarsest overview of a 20 m band
		fewestDark  = 200
		belowOffset = 900 // leaves room for slightly negative reflectance
	)
	classes, classErr := readCoarse[uint8](g, scene.SCL, side)
	red, redErr := readCoarse[uint16](g, scene.Red, side)
	var dark, low float64
	if classErr == nil && redErr == nil {
		for i, class := range classes {
			if (class == burn.Vegetation || class == burn.Water) && red[i] != 0 {
				dark++
				if red[i] < belowOffset {
					low++
				}
			}
		}
	}
	switch {
	case dark >= fewestDark && low <= 0.02*dark:
		return -0.1, nil
	case dark >= fewestDark && low >= 0.2*dark:
		return 0, nil
	}
	return 0, errors.New("neither the metadata nor the pixels tell whether the +1000 offset was removed")
}

func readCoarse[P raster.Pixel](g *granule, name scene.Band, side int) ([]P, error) {
	band, err := g.open(name)
	if err != nil {
		return nil, err
	}
	return raster.ReadCoarse[P](band, side)
}
