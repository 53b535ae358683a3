package raster

/*
#cgo pkg-config: gdal
#include <ogr_srs_api.h>

static void set_proj_folder(const char *folder) {
	const char *folders[] = {folder, NULL};
	OSRSetPROJSearchPaths(folders);
}
*/
import "C"

import (
	"os"

	"github.com/burnscar/burnscar/internal/packed"
)

// usePackedData keeps a packed build from the data and plug-ins of the place where it was built,
// and from a user's other GDAL, whose versions may differ.
func usePackedData() {
	if folder, ok := packed.Folder("gdal"); ok {
		_ = os.Setenv("GDAL_DATA", folder) // fails only for a malformed name
		_ = os.Setenv("GDAL_DRIVER_PATH", "disable")
	}
	if folder, ok := packed.Folder("proj"); ok {
		C.set_proj_folder(C.CString(folder)) // PROJ read PROJ_DATA as it was loaded, so setting that is too late
	}
}
