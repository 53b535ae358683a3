// Command catalog is the Lambda that links items, keeps the fires and sends alerts.
package main

import (
	"github.com/burnscar/burnscar/internal/cloud"
	"github.com/burnscar/burnscar/internal/pipeline"
)

func main() {
	d := cloud.Load()
	cloud.Consume(pipeline.Cataloguer{
		Pipeline: d.Pipeline, Topic: d.Alerts(), AlertHectares: d.Wiring.AlertHectares, Root: d.CatalogRoot(),
	}.Handle)
}
