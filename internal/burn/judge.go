package burn

import (
	"slices"

	"github.com/burnscar/burnscar/internal/calendar"
)

// Judge weighs the series of a block's pixels.
type Judge struct {
	Block  *Block
	Period calendar.Period
	Around *Surroundings
	// Unconfirmed takes the place of Fusion at a pixel's last look, which no later one can bear out.
	Fusion, Unconfirmed Fusion
	// Density returns the fire density at a pixel between two dates, and whether a fire is in reach.
	Density func(pixel, before, after int) (float32, bool)
}

// Series is a pixel's clear looks, and the index of each one's date.
type Series struct {
	Pixel int
	Looks []Look
	Dates []int16
}

// Suspect is a look that has changed towards char, within reach of fire. The network has yet to see it.
type Suspect struct {
	Look            int
	Change, Density float32
}

func (j *Judge) day(s Series, look int) calendar.Day { return j.Block.Days[s.Dates[look]] }

// Suspects appends those of a series that lie in or near the period.
func (j *Judge) Suspects(suspects []Suspect, s Series) []Suspect {
	near := j.Period.Widen(BufferDays)
	for i := 1; i < len(s.Looks); i++ {
		if !near.Contains(j.day(s, i)) {
			continue
		}
		before, after := int(s.Dates[i-1]), int(s.Dates[i])
		change := j.Around.drift(before, after).change(s.Looks[i-1], s.Looks[i])
		if change <= leastChange || !canBurn(j.Block.Frames[before].Classes[s.Pixel], s.Looks[i-1]) {
			continue
		}
		if density, inReach := j.Density(s.Pixel, before, after); inReach {
			suspects = append(suspects, Suspect{i, change, density})
		}
	}
	return suspects
}

// Telling drops the suspects that are faint beside the period's strongest, and so all but never date a burn.
func (j *Judge) Telling(suspects []Suspect, s Series) []Suspect {
	const faint = 0.1
	var strongest float32
	for _, suspect := range suspects {
		if j.Period.Contains(j.day(s, suspect.Look)) {
			strongest = max(strongest, suspect.Change)
		}
	}
	return slices.DeleteFunc(suspects, func(suspect Suspect) bool { return suspect.Change < min(faint, strongest/2) })
}

// Level writes to out the looks that the network is to see, anchored at the period's end.
func (j *Judge) Level(s Series, out []Look) {
	anchor := len(s.Looks) - 1
	for anchor > 0 && j.day(s, anchor) > j.Period.To {
		anchor--
	}
	j.Around.Level(s.Looks, s.Dates, anchor, out)
}

// Finding weighs a suspect, given the network's prediction for its look.
func (j *Judge) Finding(s Series, suspect Suspect, prediction Prediction) Finding {
	i, fusion := suspect.Look, &j.Fusion
	if i == len(s.Looks)-1 {
		fusion = &j.Unconfirmed
	}
	evidence := Evidence{Large: prediction.Large, Change: suspect.Change, Density: suspect.Density}
	return Finding{
		Evidence: evidence, Pixel: int32(s.Pixel), Day: j.day(s, i), Gap: int32(j.day(s, i) - j.day(s, i-1)),
		Fraction: prediction.Fraction, Severity: s.Looks[i-1].NBR() - s.Looks[i].NBR(), Probability: fusion.Probability(evidence),
	}
}
