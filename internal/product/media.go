package product

import (
	"cmp"
	"path"
)

var mediaTypes = map[string]string{
	".cbor":    "application/cbor",
	".geojson": "application/geo+json",
	".json":    "application/json",
	".parquet": "application/vnd.apache.parquet",
	".png":     "image/png",
	".tif":     "image/tiff; application=geotiff; profile=cloud-optimized",
}

// MediaType returns the type that a file is stored, served and advertised with.
func MediaType(name string) string {
	return cmp.Or(mediaTypes[path.Ext(name)], "application/octet-stream")
}
