// Package training carries the PyTorch script, so that an installed burnscar can train too.
package training

import _ "embed" // for the script

// Script is the text of fit.py.
//
//go:embed fit.py
var Script []byte
