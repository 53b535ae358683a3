package burn

import (
	"github.com/burnscar/burnscar/internal/calendar"
)

// BufferDays is how near two signs of burning must be to count as one fire (paper 2.1.5).
const BufferDays = 15

// Finding is a pixel's best case for having burned on a day.
type Finding struct {
	Evidence
	// Pixel indexes the block, or whatever larger window the finding has been moved to.
	Pixel int32
	Day   calendar.Day
	// Gap is the days since the clear look before.
	Gap         int32
	Fraction    float32
	Severity    float32
	Probability float32
}

// Judge weighs the series of a block's pixels.
type Judge struct {
	Block  *Block
	Around *Surroundings
	Fusion Fusion
	// Density returns the fire density at a pixel between two dates, and whether a fire is in reach.
	Density func(pixel, before, after int) (float32, bool)
}

// Level writes to out the series that the network is to see, anchored at the period's end.
func (j Judge) Level(period calendar.Period, looks []Look, dates []int16, out []Look) {
	anchor := len(looks) - 1
	for anchor > 0 && j.Block.Days[dates[anchor]] > period.To {
		anchor--
	}
	j.Around.Level(looks, dates, anchor, out)
}

// Findings appends a finding for each look, in or near the period, that shows a change.
func (j Judge) Findings(findings []Finding, pixel int, period calendar.Period, looks []Look, dates []int16, predictions []Prediction) []Finding {
	period = period.Widen(BufferDays)
	for i := 1; i < len(looks); i++ {
		before, after := int(dates[i-1]), int(dates[i])
		day := j.Block.Days[after]
		if !period.Contains(day) {
			continue
		}
		change := j.Around.drift(before, after).change(looks[i-1], looks[i])
		if change <= leastChange || !canBurn(j.Block.Frames[before].Classes[pixel], looks[i-1]) {
			continue
		}
		if density, inReach := j.Density(pixel, before, after); inReach {
			evidence := Evidence{Large: predictions[i].Large, Change: change, Density: density}
			findings = append(findings, Finding{
				Evidence: evidence, Pixel: int32(pixel), Day: day, Gap: int32(day - j.Block.Days[before]),
				Fraction: predictions[i].Fraction, Severity: looks[i-1].NBR() - looks[i].NBR(), Probability: j.Fusion.Probability(evidence),
			})
		}
	}
	return findings
}

// Mosaic picks the finding that dates a pixel's burn in the period, from findings in order of day.
// A finding is passed over if a better one lies within the buffer, in the period or not, so that
// neighbouring periods do not both claim one burn.
func Mosaic(findings []Finding, period calendar.Period) (best Finding, found bool) {
candidates:
	for _, candidate := range findings {
		if !period.Contains(candidate.Day) || found && !candidate.beats(best) {
			continue
		}
		for _, rival := range findings {
			if max(rival.Day-candidate.Day, candidate.Day-rival.Day) <= BufferDays && rival.beats(candidate) {
				continue candidates
			}
		}
		best, found = candidate, true
	}
	return best, found
}

// beats prefers the more probable finding, but of two convincing ones the first: the pixel was
// already burning then, and a daily product has already said so.
func (f Finding) beats(other Finding) bool {
	const convincing = 0.6
	mine, theirs := min(f.Probability, convincing), min(other.Probability, convincing)
	return mine > theirs || mine == theirs && f.Day < other.Day
}
