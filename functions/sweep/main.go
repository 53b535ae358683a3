// Command sweep is the Lambda that orders revisions, and whatever was missed.
package main

import (
	"github.com/burnscar/burnscar/internal/cloud"
	"github.com/burnscar/burnscar/internal/pipeline"
)

func main() {
	d := cloud.Load()
	cloud.OnSchedule(pipeline.Sweep{Pipeline: d.Pipeline, Scenes: d.Scenes}.Handle)
}
