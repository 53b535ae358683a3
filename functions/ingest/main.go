// Command ingest is the Lambda that takes Earth Search's notifications.
package main

import (
	"github.com/burnscar/burnscar/internal/cloud"
	"github.com/burnscar/burnscar/internal/pipeline"
)

func main() {
	d := cloud.Load()
	cloud.Consume(pipeline.Ingest{Pipeline: d.Pipeline, Files: d.Files}.Handle)
}
