// Package burn is the science, as pure functions on slices: which observations count, what
// changed, how sure we are that it was fire, and which pixels make a patch.
package burn

// One is the stored value of a reflectance of 1.
const One = 10_000

// Look is one clear observation of a pixel, in reflectance x 10000.
type Look struct{ Red, NIR, SWIR1, SWIR2 int16 }

// Prediction is the network's answer for one look.
type Prediction struct {
	// Fraction is f_b: the share of the pixel that burned since the look before.
	Fraction float32
	// Large is prob(f_b > 0.1).
	Large float32
}

// NBR returns the normalised burn ratio.
func (l Look) NBR() float32 { return normalisedDifference(l.NIR, l.SWIR2) }

// normalisedDifference floors both bands, since Sen2Cor leaves dark pixels near or below zero.
func normalisedDifference(a, b int16) float32 {
	const floor = One / 200
	x, y := float32(max(a, floor)), float32(max(b, floor))
	return (x - y) / (x + y)
}
