package imagery

import (
	"errors"
	"io/fs"
	"os"

	"github.com/burnscar/burnscar/internal/raster"
	"github.com/burnscar/burnscar/internal/remote"
)

// describe words a failure for a published item, which must not hold paths or signed addresses.
func describe(err error, href string, opened bool) string {
	switch {
	case errors.Is(err, errNoAsset), errors.Is(err, raster.ErrOffGrid):
		return err.Error()
	case opened:
		return "part of the file is corrupt"
	case errors.Is(err, remote.ErrMissing), !remote.IsRemote(href) && missing(href):
		return "the file is missing"
	default:
		return "the file is not a readable GeoTIFF"
	}
}

func missing(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}
