package burn

// Change is measured in an index of our own, which fire raises by darkening the NIR and, less
// surely, by brightening SWIR2. 0.1 is about a tenth less NIR.
const (
	// leastChange is what a pixel must add to its surroundings' change before it can count as burned.
	leastChange = 0.03
	// clearChange is the change beyond which more of it says no more about the cause.
	clearChange = 0.2
)

// logs holds the logarithms of a look's bands, or changes in them.
type logs struct{ red, nir, swir1, swir2 float32 }

func logsOf(l Look) logs { return logs{logOf(l.Red), logOf(l.NIR), logOf(l.SWIR1), logOf(l.SWIR2)} }

func (a logs) plus(b logs, times float32) logs {
	return logs{a.red + times*b.red, a.nir + times*b.nir, a.swir1 + times*b.swir1, a.swir2 + times*b.swir2}
}

func (a logs) charIndex() float32 { return 0.5*a.swir2 - a.nir }

// shifted returns a look whose logarithms have changed by the given amounts.
func (l Look) shifted(by logs) Look {
	shift := func(value int16, by float32) int16 {
		const pedestal = logPedestal * One
		factor := 1 + by*(1+by*(1.0/2+by*(1.0/6+by/24))) // exp, for the small shifts that we allow
		return int16(min(int32((float32(value)+pedestal)*factor-pedestal+0.5), 3*One))
	}
	return Look{shift(l.Red, by.red), shift(l.NIR, by.nir), shift(l.SWIR1, by.swir1), shift(l.SWIR2, by.swir2)}
}

// canBurn tells land from water, in the look before a change. Only that look is asked,
// since Sen2Cor often takes fresh char for water.
func canBurn(class uint8, l Look) bool {
	const darkestLand = One / 20
	return class != Water && l.NIR >= darkestLand
}

func clamp(x, low, high float32) float32 {
	if x < low {
		return low
	} else if x > high {
		return high
	}
	return x
}
