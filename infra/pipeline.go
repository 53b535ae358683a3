package infra

import (
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslambda"
	"github.com/aws/jsii-runtime-go"

	"github.com/burnscar/burnscar/internal/grid"
	"github.com/burnscar/burnscar/internal/stack"
)

const (
	layerRoot = "/opt/"
	areaFile  = "area.json"

	fires  = stack.StatePrefix + stack.FiresFolder
	reach  = stack.StatePrefix + stack.ReachFolder
	feeds  = stack.StatePrefix + stack.FeedsFolder
	tiles  = stack.StatePrefix + stack.TilesFolder
	alerts = stack.StatePrefix + stack.AlertsFolder
	season = stack.CatalogPrefix + "fires/"
)

// addPipeline declares the five functions: what starts each, and all that it may touch.
func (b *Burnscar) addPipeline(area *grid.Area, wiring string) error {
	layer, err := b.areaLayer(area)
	if err != nil {
		return err
	}
	add := func(name string, size stack.Size) function {
		return b.addFunction(name, size, map[string]*string{stack.WiringVariable: &wiring}, layer)
	}

	ingest := add("ingest", stack.IngestSize)
	ingest.consume(stack.Scenes, 50, minWorkers)
	ingest.allowObjects(update, tiles, feeds)
	ingest.sendTo(stack.Live, stack.Backfill)

	firms := add("firms", stack.FirmsSize)
	firms.schedule(stack.PollEvery)
	firms.allowObjects(replace, fires)
	firms.allowObjects(update, reach, tiles, feeds)
	firms.sendTo(stack.Live, stack.Backfill)
	if secret := b.props.Sources.FirmsSecret; secret != "" {
		firms.allow([]string{"secretsmanager:GetSecretValue"}, b.stack.FormatArn(&awscdk.ArnComponents{
			Service:      jsii.String("secretsmanager"),
			Resource:     jsii.String("secret"),
			ResourceName: jsii.String(secret + "-??????"), // Secrets Manager adds six characters
			ArnFormat:    awscdk.ArnFormat_COLON_RESOURCE_NAME,
		}))
	}

	sweep := add("sweep", stack.SweepSize)
	sweep.schedule(stack.SweepEvery)
	sweep.allowObjects(update, tiles, feeds, season)
	sweep.sendTo(stack.Live, stack.Backfill)

	mapper := add("mapper", stack.MapperSize)
	mapper.consume(stack.Live, 1, b.props.LiveWorkers)
	mapper.consume(stack.Backfill, 1, b.props.BackfillWorkers)
	mapper.allowObjects(read, fires)
	mapper.allowObjects(update, stack.CatalogPrefix, tiles)
	mapper.sendTo(stack.Catalog)

	catalog := add("catalog", stack.CatalogSize)
	catalog.consume(stack.Catalog, 20, minWorkers)
	catalog.allowObjects(update, stack.CatalogPrefix, alerts, feeds, tiles)
	catalog.allow([]string{"sns:Publish"}, b.Alerts.TopicArn())
	return nil
}

// areaLayer carries the area to the functions, since an outline does not fit in their environment.
func (b *Burnscar) areaLayer(area *grid.Area) (awslambda.ILayerVersion, error) {
	content, err := json.Marshal(area)
	if err != nil {
		return nil, err
	}
	if len(content) > maxAreaBytes {
		return nil, errAreaTooDetailed
	}
	folder, err := os.MkdirTemp("", "burnscar-area")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder) // the layer copies it at once
	if err := os.WriteFile(filepath.Join(folder, areaFile), content, 0o644); err != nil {
		return nil, err
	}
	return awslambda.NewLayerVersion(b.scope, jsii.String("Area"), &awslambda.LayerVersionProps{
		Description: jsii.String("The area that burnscar maps"),
		Code:        awslambda.Code_FromAsset(&folder, nil),
	}), nil
}
