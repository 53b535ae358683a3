// Package spectra reads a library of measured surfaces in Sentinel-2's bands.
package spectra

import (
	"encoding/csv"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/burnscar/burnscar/internal/fault"
	"github.com/burnscar/burnscar/internal/mixing"
)

// Class is a kind of surface.
type Class string

// The classes in use.
const (
	Char          Class = "char"
	Ash           Class = "ash"
	BurnedSoil    Class = "burned_soil"
	Scorched      Class = "scorched"
	DryVegetation Class = "npv"
	Soil          Class = "soil"
)

var (
	columns     = []string{"source", "class", "kind", "name", "lon", "lat", "b04", "b06", "b08", "b8a", "b11", "b12"}
	bandColumns = [mixing.Bands]int{6, 7, 9, 10, 11}
)

// Read returns the spectra of a CSV file by class, as reflectance from 0 to 1.
func Read(path string) (map[Class][]mixing.Spectrum, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fault.Invalidf("cannot read the spectra: %w", err)
	}
	defer file.Close()
	rows, err := csv.NewReader(file).ReadAll()
	if err != nil || len(rows) == 0 || !slices.Equal(rows[0], columns) {
		return nil, fault.Invalidf("%s is not a table of spectra: give a CSV file with the columns %s", path, strings.Join(columns, ","))
	}
	library := map[Class][]mixing.Spectrum{}
	for i, row := range rows[1:] {
		var spectrum mixing.Spectrum
		for band, column := range bandColumns {
			value, err := strconv.Atoi(row[column])
			if err != nil {
				return nil, fault.Invalidf("%s, row %d: %s is %q: give reflectance x 10000 as a whole number", path, i+2, columns[column], row[column])
			}
			spectrum[band] = float64(value) / 10_000
		}
		class := Class(row[1])
		library[class] = append(library[class], spectrum)
	}
	return library, nil
}
