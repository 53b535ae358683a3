// Package packed finds the data that `make dist` and `make bundle` put beside the program.
package packed

import (
	"os"
	"path/filepath"
)

// Folder returns share/burnscar/NAME, from beside the executable or one level above it.
func Folder(name string) (string, bool) {
	executable, err := os.Executable()
	if err != nil {
		return "", false
	}
	for _, up := range []string{".", ".."} {
		folder := filepath.Join(filepath.Dir(executable), up, "share", "burnscar", name)
		if _, err := os.Stat(folder); err == nil {
			return folder, true
		}
	}
	return "", false
}
