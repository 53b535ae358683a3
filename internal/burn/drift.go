package burn

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// Drift is how a block's unburned land changed between two dates: by drying or greening, haze,
// the sun's height or the view angle. Grass dries where forest does not, so the change in each
// band is a linear function of the earlier look's red, NIR and SWIR2, all in logarithms.
type Drift struct {
	base, perRed, perNIR, perSWIR2 logs
	// The function is held level outside the range of the land that it was fitted to.
	low, high logs
	// index is the same function for the char index alone, which the screen asks of every pixel.
	index struct{ base, perRed, perNIR, perSWIR2 float32 }
	// mostGreening bounds the drift away from char: land that failed to green has not therefore burned.
	mostGreening float32
}

// expected returns the change that unburned land with the given look would have gone through.
func (d *Drift) expected(l logs) logs {
	red, nir, swir2 := d.held(l)
	change := d.base.plus(d.perRed, red).plus(d.perNIR, nir).plus(d.perSWIR2, swir2)
	if index := change.charIndex(); index < -d.mostGreening {
		return logs{}.plus(change, -d.mostGreening/index)
	}
	return change
}

func (d *Drift) held(l logs) (red, nir, swir2 float32) {
	return clamp(l.red, d.low.red, d.high.red), clamp(l.nir, d.low.nir, d.high.nir), clamp(l.swir2, d.low.swir2, d.high.swir2)
}

func (d *Drift) fittedIndex(red, nir, swir2 float32) float32 {
	return d.index.base + d.index.perRed*red + d.index.perNIR*nir + d.index.perSWIR2*swir2
}

// change returns how much more a pixel changed towards char than its surroundings explain.
func (d *Drift) change(before, after Look) float32 {
	from := logsOf(before)
	return logsOf(after).charIndex() - from.charIndex() - max(d.fittedIndex(d.held(from)), -d.mostGreening)
}

func (d *Drift) residual(s *driftSample) float32 {
	return s.change.charIndex() - d.fittedIndex(d.held(s.before))
}

// driftSample is one pixel's earlier look and its change.
type driftSample struct{ before, change logs }

// fitDrift fits the drift to a sample of pixels. It is zero if too little is clearly unburned:
// a block that burned all over must not be measured against itself.
func fitDrift(before, after Frame) *Drift {
	const (
		sampled    = 1200
		fewest     = 40
		leastShare = 0.15
		rounds     = 4
		leastNoise = 0.03
	)
	samples, seen := make([]driftSample, 0, sampled), 0
	for i := 0; i < len(after.Classes); i += len(after.Classes)/sampled | 1 {
		if Clear(after.Classes[i]) && Clear(before.Classes[i]) && canBurn(before.Classes[i], before.Looks[i]) {
			seen++
			from := logsOf(before.Looks[i])
			if change := logsOf(after.Looks[i]).plus(from, -1); mayBeDrift(change) {
				samples = append(samples, driftSample{from, change})
			}
		}
	}
	if len(samples) < max(fewest, int(leastShare*float64(seen))) {
		return &Drift{}
	}
	// Start from the half that darkened least, then take in whatever the fit explains.
	darkening := make([]float32, len(samples))
	for i, s := range samples {
		darkening[i] = s.change.nir
	}
	slices.Sort(darkening)
	kept := slices.DeleteFunc(slices.Clone(samples), func(s driftSample) bool { return s.change.nir < darkening[len(darkening)/2] })
	drift := regress(kept)
	for range rounds {
		var squares float32
		for i := range kept {
			r := drift.residual(&kept[i])
			squares += r * r
		}
		limit := 2 * max(leastNoise, float32(math.Sqrt(float64(squares)/float64(len(kept)))))
		kept = kept[:0]
		for i := range samples {
			if r := drift.residual(&samples[i]); -limit < r && r < limit {
				kept = append(kept, samples[i])
			}
		}
		drift = regress(kept)
	}
	drift.mostGreening = greeningLimit(drift, samples)
	return drift
}

// greeningLimit is high where all the land greens alike. Among crops, many a field stands still.
func greeningLimit(drift *Drift, samples []driftSample) float32 {
	const limit, unlike = 0.12, 0.12
	var misfit float32
	for i := range samples {
		r := drift.residual(&samples[i])
		misfit += min(max(r, -r), 2*unlike) / float32(len(samples))
	}
	return limit * clamp(1.25*(1-misfit/unlike), 0, 1)
}

// mayBeDrift leaves out changes that look like fire or shadow. Drying also lowers the NIR, but it
// brightens the red as it does so.
func mayBeDrift(change logs) bool {
	const mostDarkening, mostNIRLoss, wildest = 0.17, 0.32, 1
	return change.nir > -mostNIRLoss && change.red+change.nir > -mostDarkening &&
		max(change.red, -change.red, change.nir, change.swir2, -change.swir2) < wildest
}

// regress is ridge regression of each band's change on the earlier look.
func regress(samples []driftSample) *Drift {
	const ridge, rangeSDs = 0.005, 2.5
	var mean, meanChange logs
	share := 1 / float32(len(samples))
	for _, s := range samples {
		mean, meanChange = mean.plus(s.before, share), meanChange.plus(s.change, share)
	}
	var moments, products [3]logs
	for _, s := range samples {
		x := s.before.plus(mean, -1)
		for row, value := range [...]float32{x.red, x.nir, x.swir2} {
			moments[row], products[row] = moments[row].plus(x, value*share), products[row].plus(s.change, value*share)
		}
	}
	covariance, right := mat.NewSymDense(3, nil), mat.NewDense(3, 4, nil)
	for row, m := range moments {
		for column, value := range [...]float32{m.red, m.nir, m.swir2} {
			covariance.SetSym(row, column, float64(value))
		}
		covariance.SetSym(row, row, covariance.At(row, row)+ridge)
		p := products[row]
		right.SetRow(row, []float64{float64(p.red), float64(p.nir), float64(p.swir1), float64(p.swir2)})
	}
	var factors mat.Cholesky
	var slopes mat.Dense
	if !factors.Factorize(covariance) || factors.SolveTo(&slopes, right) != nil {
		return &Drift{} // the ridge rules this out
	}
	per := func(row int) logs {
		r := slopes.RawRowView(row)
		return logs{float32(r[0]), float32(r[1]), float32(r[2]), float32(r[3])}
	}
	root := func(variance float32) float32 { return float32(math.Sqrt(float64(variance))) }
	spread := logs{red: root(moments[0].red), nir: root(moments[1].nir), swir2: root(moments[2].swir2)}
	d := &Drift{perRed: per(0), perNIR: per(1), perSWIR2: per(2), low: mean.plus(spread, -rangeSDs), high: mean.plus(spread, rangeSDs)}
	d.base = meanChange.plus(d.perRed, -mean.red).plus(d.perNIR, -mean.nir).plus(d.perSWIR2, -mean.swir2)
	d.index.base, d.index.perRed, d.index.perNIR, d.index.perSWIR2 = d.base.charIndex(), d.perRed.charIndex(), d.perNIR.charIndex(), d.perSWIR2.charIndex()
	return d
}
