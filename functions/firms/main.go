// Command firms is the Lambda that polls NASA FIRMS.
package main

import (
	"context"
	"time"

	"github.com/burnscar/burnscar/internal/cloud"
	"github.com/burnscar/burnscar/internal/fire"
	"github.com/burnscar/burnscar/internal/pipeline"
)

func main() {
	d := cloud.Load()
	region := pipeline.NewRegion(d.Pipeline.Area)
	cloud.OnSchedule(func(ctx context.Context, now time.Time) error {
		key, err := d.FirmsKey(ctx) // at each poll, so that a new key needs no deployment
		if err != nil {
			return err
		}
		connect := func(now time.Time) pipeline.FireService {
			return fire.NewFIRMS(d.Wiring.Sources.FirmsURL, key, d.Files, now)
		}
		return pipeline.Firms{Pipeline: d.Pipeline, Region: region, Connect: connect, Keyed: key != ""}.Handle(ctx, now)
	})
}
