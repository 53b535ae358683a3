package burn

import "math"

// FeatureCount is the number of network inputs per look: red, NIR, SWIR2, NDVI and NBR2.
const FeatureCount = 5

// Scaling is how reflectance enters the network.
type Scaling string

// The paper feeds plain reflectance. In logarithms, a linear layer can form ratios.
const (
	Plain       Scaling = "plain"
	Logarithmic Scaling = "log"
)

// AppendFeatures appends the network's inputs for a look. Training and mapping both come here.
func (s Scaling) AppendFeatures(features []float32, l Look) []float32 {
	ndvi, nbr2 := normalisedDifference(l.NIR, l.Red), normalisedDifference(l.SWIR1, l.SWIR2)
	if s == Logarithmic {
		return append(features, logOf(l.Red), logOf(l.NIR), logOf(l.SWIR2), ndvi, nbr2)
	}
	return append(features, float32(l.Red)/One, float32(l.NIR)/One, float32(l.SWIR2)/One, ndvi, nbr2)
}

// logPedestal keeps the noise of dark pixels from swelling in logarithms.
const logPedestal = 0.03

var logTable = func() (table [One + 1]float32) {
	for value := range table {
		table[value] = float32(math.Log(float64(value)/One + logPedestal))
	}
	return table
}()

func logOf(reflectance int16) float32 { return logTable[min(max(reflectance, 0), One)] }
