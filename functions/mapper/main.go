// Command mapper is the Lambda that runs the job of `burnscar map`.
package main

import (
	"cmp"
	"context"
	"time"

	"github.com/burnscar/burnscar/internal/cloud"
	"github.com/burnscar/burnscar/internal/fire"
	"github.com/burnscar/burnscar/internal/firestore"
	"github.com/burnscar/burnscar/internal/grid"
	"github.com/burnscar/burnscar/internal/job"
	"github.com/burnscar/burnscar/internal/landcover"
	"github.com/burnscar/burnscar/internal/network"
	"github.com/burnscar/burnscar/internal/pipeline"
	"github.com/burnscar/burnscar/internal/product"
	"github.com/burnscar/burnscar/internal/scene"
)

func main() {
	d := cloud.Load()
	model := cloud.Must(network.Embedded())
	fires := fire.WithoutStatic(firestore.New(d.Pipeline.State))
	if location := cmp.Or(d.Wiring.Sources.Landcover, landcover.WorldCoverURL); location != "none" {
		fires = fire.WithoutBuiltUp(fires, cloud.Must(landcover.Open(location, d.Files)))
	}
	run := func(ctx context.Context, now time.Time, scenes scene.Source, spec product.Spec, area *grid.Area) (bool, error) {
		mapper := job.Mapper{
			Scenes: scenes, Fires: fires, Files: d.Files, Model: model, Store: d.Pipeline.Catalog,
			Now: func() time.Time { return now }, Cores: job.Dedicate(),
		}
		outcome, err := mapper.Run(ctx, spec, area)
		return outcome.Status != job.NothingToMap, err
	}
	cloud.Consume(pipeline.Mapper{Pipeline: d.Pipeline, Scenes: d.Scenes, Job: run}.Handle)
}
