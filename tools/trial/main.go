// Command trial sets simulated fires on real land, where no real fire with many dates could be had.
//
//	trial cases DATA OUT    write the cases that the shipped calibration is fitted to
//	trial score DATA [MODEL]    score every latency on held-out land
//
// DATA holds series/, spectra.csv and cases/.
package main

import (
	"context"
	"fmt"
	"os"
)

func main() {
	var err error
	switch args := os.Args[1:]; {
	case len(args) == 3 && args[0] == "cases":
		err = writeCases(context.Background(), args[1], args[2])
	case len(args) == 2 && args[0] == "score":
		err = score(context.Background(), args[1], "")
	case len(args) == 3 && args[0] == "score":
		err = score(context.Background(), args[1], args[2])
	default:
		err = fmt.Errorf("usage: trial cases DATA OUT | trial score DATA [MODEL]")
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "trial:", err)
		os.Exit(1)
	}
}
