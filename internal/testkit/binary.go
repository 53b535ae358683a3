package testkit

import (
	"os"
	"path/filepath"
	"testing"
)

// Binary returns the command line that `make build` made.
func Binary(t testing.TB) string {
	t.Helper()
	path := filepath.Join(Root(t), "bin", "burnscar")
	if _, err := os.Stat(path); err != nil {
		t.Fatal("bin/burnscar is not built; run the tests with `make test`")
	}
	return path
}
