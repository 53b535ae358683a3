// Package raster is the one door to GDAL: it reads scenes and vector files, and writes COGs.
package raster

import (
	"errors"
	"os"
	"sync"

	"github.com/airbusgeo/godal"

	"github.com/burnscar/burnscar/internal/packed"
)

// start prepares GDAL. Every exported function that reaches GDAL calls it first.
var start = sync.OnceFunc(func() {
	// A packed build's own data must win: another PROJ's database would be of the wrong version.
	for variable, name := range map[string]string{"GDAL_DATA": "gdal", "PROJ_DATA": "proj"} {
		if folder, ok := packed.Folder(name); ok {
			_ = os.Setenv(variable, folder) // fails only for a malformed name
		}
	}
	godal.RegisterAll()
})

// onlyFailures keeps godal from turning GDAL's warnings into errors.
var onlyFailures = godal.ErrLogger(func(level godal.ErrorCategory, _ int, message string) error {
	if level > godal.CE_Warning {
		return errors.New(message)
	}
	return nil
})
