package accuracy

import (
	"gonum.org/v1/gonum/integrate"
	"gonum.org/v1/gonum/stat"
)

// Scored is a pixel's predicted probability with its class in the reference.
type Scored struct {
	Score  float64
	Burned bool
	Weight float64
}

// AUC returns the area under the ROC curve. Both classes must be present.
func AUC(pixels []Scored) float64 {
	scores, burned, weights := make([]float64, len(pixels)), make([]bool, len(pixels)), make([]float64, len(pixels))
	for i, p := range pixels {
		scores[i], burned[i], weights[i] = p.Score, p.Burned, p.Weight
	}
	stat.SortWeightedLabeled(scores, burned, weights)
	hits, falseAlarms, _ := stat.ROC(nil, scores, burned, weights)
	return integrate.Trapezoidal(falseAlarms, hits)
}

// Candidate is a threshold and the Dice coefficient of calling burned every score at or above it.
type Candidate struct {
	Threshold float64 `json:"threshold"`
	Dice      float64 `json:"dice"`
}

// DiceSweep tries the thresholds from 0 to 1 in steps of 0.05 (paper 2.1.5). Where several are
// equally good, the best is the middle one.
func DiceSweep(pixels []Scored) (all []Candidate, best Candidate) {
	const steps = 20
	var tied []Candidate
	for step := range steps + 1 {
		candidate := Candidate{Threshold: float64(step) / steps}
		var m Matrix
		for _, p := range pixels {
			m.Count(p.Score >= candidate.Threshold, p.Burned, p.Weight)
		}
		if y, x := dice(m); x > 0 {
			candidate.Dice = y / x
		}
		if tied == nil || candidate.Dice > tied[0].Dice {
			tied = []Candidate{candidate}
		} else if candidate.Dice == tied[0].Dice {
			tied = append(tied, candidate)
		}
		all = append(all, candidate)
	}
	return all, tied[len(tied)/2]
}
