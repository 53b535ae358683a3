package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/burnscar/burnscar/internal/calendar"
	"github.com/burnscar/burnscar/internal/grid"
	"github.com/burnscar/burnscar/internal/product"
	"github.com/burnscar/burnscar/internal/simulate"
)

var (
	tile  = simulate.Small().Tile
	month = calendar.Date(2024, 8, 1).Month()
	// days fill the month's 45 days of context on each side. The fires start after the first quietDates.
	days = simulate.Every(5, month.From-product.ContextDays+1, 24)
	// dayZero is the first day that can show them.
	dayZero = days[quietDates]
)

const quietDates = 10

// The worlds, each a folder with all.json and fires.csv.
const (
	oneFire   = "one-fire"
	scattered = "scattered"
	savanna   = "savanna"
)

// buildTiles simulates the worlds that dir lacks. They share the scenes from before their fires.
func buildTiles(ctx context.Context, dir string, seed uint64) error {
	base := simulate.Scenario{Seed: seed, Tile: tile, Window: grid.Whole, Clouds: 0.2, Red10m: true, FireDays: month.Widen(product.ContextDays)}
	beforeDayZero := calendar.Period{From: days[quietDates-1], To: dayZero - 1}
	var quiet []json.RawMessage
	for _, world := range []struct {
		name  string
		days  []calendar.Day
		fires []simulate.Fire
	}{
		{"quiet", days[:quietDates], nil},
		{oneFire, days[quietDates : quietDates+1], []simulate.Fire{{Centre: tile.ToLonLat(2745, 2745), Hectares: 200, Start: dayZero - 3, SpreadDays: 1}}},
		{scattered, days[quietDates:], base.Scatter(0.03, beforeDayZero)},
		{savanna, days[quietDates:], base.Scatter(0.3, calendar.Period{From: beforeDayZero.From, To: month.To - 3})},
	} {
		done := filepath.Join(dir, world.name, "all.json")
		if _, err := os.Stat(done); err != nil {
			fmt.Fprintf(os.Stderr, "simulating %d dates of %s\n", len(world.days), world.name)
			scenario := base
			scenario.Days, scenario.Fires, scenario.BaseURL = world.days, world.fires, "../"+world.name
			out, err := scenario.Write(ctx, filepath.Dir(done))
			if err != nil {
				return err
			}
			text, err := json.Marshal(collection{"FeatureCollection", slices.Concat(quiet, out.Items)})
			if err != nil {
				return err
			}
			if err := os.WriteFile(done, text, 0o644); err != nil {
				return err
			}
		}
		if quiet == nil {
			var read collection
			text, err := os.ReadFile(done)
			if err != nil {
				return err
			}
			if err := json.Unmarshal(text, &read); err != nil {
				return err
			}
			quiet = read.Features
		}
	}
	return nil
}

type collection struct {
	Type     string            `json:"type"`
	Features []json.RawMessage `json:"features"`
}
