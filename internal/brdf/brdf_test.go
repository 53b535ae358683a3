package brdf_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/burnscar/burnscar/internal/brdf"
	"github.com/burnscar/burnscar/internal/mixing"
	"github.com/burnscar/burnscar/internal/scene"
)

func TestKnownKernels(t *testing.T) {
	for angles, want := range map[scene.Angles]brdf.Kernels{
		{}:                               {},
		{SunZenith: 30}:                  {Volume: -0.031443, Geometric: -0.698222},
		{SunZenith: 30, ViewZenith: 7.5}: {Volume: 0.006595, Geometric: -0.512314},
		{SunZenith: 30, ViewZenith: 10, SunAzimuth: 180}: {Volume: -0.076913, Geometric: -0.925294},
	} {
		got := brdf.At(angles)
		assert.InDelta(t, want.Volume, got.Volume, 1e-6)
		assert.InDelta(t, want.Geometric, got.Geometric, 1e-6)
	}
}

func TestTypicalFactorToNadir(t *testing.T) {
	nir := func(angles scene.Angles) float64 { return 1 + brdf.At(angles).Dot(brdf.Typical[mixing.NIR]) }
	assert.InDelta(t, 0.9457, nir(scene.Angles{SunZenith: 30})/nir(scene.Angles{SunZenith: 30, ViewZenith: 10}), 1e-4)
}
