package mixing_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/burnscar/burnscar/internal/mixing"
)

var green = mixing.Spectrum{.04, .22, .32, .16, .08}

func measured(mean mixing.Spectrum) mixing.Estimate {
	return mixing.Estimate{Mean: mean, Variance: mixing.Spectrum{1e-4, 1e-4, 1e-4, 1e-4, 1e-4}}
}

func TestWorkedExample(t *testing.T) {
	post := mixing.Mix(green, mixing.Burn(0.03, 0.10), 0.6)
	assert.InDeltaSlice(t, []float64{.0522, .1288, .1758, .1384, .1092}, post[:], 1e-4)

	fit := mixing.Invert(measured(green), measured(post))
	assert.InDeltaSlice(t, []float64{0.6, 0.03, 0.10}, []float64{fit.Fraction, fit.A0, fit.A1}, 1e-9)
	assert.InDelta(t, 0.049, fit.SD, 5e-4)
	assert.InDelta(t, 1, fit.ProbLarge(), 1e-6)
	assert.True(t, fit.Physical())
}

func TestOtherChangesAreNotPhysical(t *testing.T) {
	for name, post := range map[string]mixing.Spectrum{
		"none":     green,
		"shadow":   mixing.Mix(green, mixing.Spectrum{}, 0.5),
		"cloud":    mixing.Mix(green, mixing.Spectrum{.6, .6, .6, .5, .4}, 0.5),
		"greening": {.03, .28, .42, .16, .07},
	} {
		assert.False(t, mixing.Invert(measured(green), measured(post)).Physical(), name)
	}
}

func TestIntervalsCoverAtTheirNominalRate(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	noisy := func(s mixing.Spectrum) mixing.Estimate {
		for band := range s {
			s[band] += 0.01 * random.NormFloat64()
		}
		return measured(s)
	}
	const trials = 4000
	covered := 0.0
	for range trials {
		fraction := random.Float64()
		fit := mixing.Invert(noisy(green), noisy(mixing.Mix(green, mixing.Burn(0.03, 0.10), fraction)))
		if math.Abs(fit.Fraction-fraction) <= 1.96*fit.SD {
			covered++
		}
	}
	assert.InDelta(t, 0.95, covered/trials, 0.015)
}
