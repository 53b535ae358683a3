package spectra_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/burnscar/burnscar/internal/mixing"
	"github.com/burnscar/burnscar/internal/spectra"
	"github.com/burnscar/burnscar/internal/testkit"
)

func TestRealLibrary(t *testing.T) {
	library, err := spectra.Read(testkit.SharedData(t, "spectra.csv"))
	require.NoError(t, err)
	assert.Len(t, library[spectra.Char], 10)
	assert.Len(t, library[spectra.Soil], 4276)
	assert.Equal(t, mixing.Spectrum{.1452, .1941, .2484, .2965, .1844}, library[spectra.DryVegetation][0])
}

func TestOtherFilesAreRefused(t *testing.T) {
	_, err := spectra.Read("spectra.go")
	assert.ErrorContains(t, err, "not a table of spectra")
}
