package burn

import "math"

// Change is measured in an index of our own, which fire raises by darkening the NIR and, less
// surely, by brightening SWIR2. 0.1 is about a tenth less NIR.
const (
	// leastChange is what a pixel must add to its surroundings' change before it can count as burned.
	leastChange = 0.03
	// clearChange is the change beyond which more of it says no more about the cause.
	clearChange = 0.2
	// lowestShift bounds the surroundings' change: land that failed to green has not therefore burned.
	lowestShift = -0.05
)

func charIndex(l Look) float32 { return 0.5*logOf(l.SWIR2) - logOf(l.NIR) }

// canBurn tells land from water, in the look before a change. Only that look is asked,
// since Sen2Cor often takes fresh char for water.
func canBurn(class uint8, l Look) bool {
	const darkestLand = One / 20
	return class != Water && l.NIR >= darkestLand
}

// Surroundings measures how a block as a whole changed between two dates: by drying, haze,
// the sun's height or the view angle. A pixel's own change counts only beyond that.
type Surroundings struct {
	block  *Block
	shifts map[[2]int]float32
}

// NewSurroundings returns the surroundings of a block's pixels.
func NewSurroundings(block *Block) *Surroundings {
	return &Surroundings{block: block, shifts: map[[2]int]float32{}}
}

// Shift returns the usual change of the land between two dates, whose looks must have been read.
func (s *Surroundings) Shift(before, after int) float32 {
	shift, known := s.shifts[[2]int{before, after}]
	if !known {
		shift = usualChange(s.block.Frames[before], s.block.Frames[after])
		s.shifts[[2]int{before, after}] = shift
	}
	return shift
}

// usualChange returns the lowest common change between two frames, so that a block that mostly
// burned is still measured against the part that did not. It is 0 if that part is too small.
func usualChange(before, after Frame) float32 {
	const (
		samples         = 4000
		lowest, highest = -0.3, 0.25 // anything beyond is not the season's doing
		binWidth        = 0.005
		bins            = (highest - lowest) / binWidth
		reach           = 0.07 / binWidth
	)
	var histogram [bins]int
	var seen, kept int
	for i := 0; i < len(after.Classes); i += len(after.Classes)/samples | 1 {
		if Clear(after.Classes[i]) && Clear(before.Classes[i]) && canBurn(before.Classes[i], before.Looks[i]) {
			seen++
			if change := charIndex(after.Looks[i]) - charIndex(before.Looks[i]); change >= lowest && change < highest {
				histogram[min(int((change-lowest)/binWidth), bins-1)]++
				kept++
			}
		}
	}
	if kept < max(30, seen/10) {
		return 0
	}
	// Climb from the lower quartile to the nearest peak.
	var centre float64
	for bin, below := 0, 0; below < kept/4; bin++ {
		centre, below = float64(bin), below+histogram[bin]
	}
	for range 10 {
		var sum, count float64
		for bin := max(0, int(math.Ceil(centre-reach))); bin < bins && float64(bin) <= centre+reach; bin++ {
			sum, count = sum+float64(bin*histogram[bin]), count+float64(histogram[bin])
		}
		centre = sum / count
	}
	return max(lowestShift, float32(lowest+(centre+0.5)*binWidth))
}
