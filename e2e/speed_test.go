//go:build linux && amd64

package e2e

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-lambda-go/events"
	"github.com/stretchr/testify/require"

	"github.com/burnscar/burnscar/internal/testkit/feeds"
	"github.com/burnscar/burnscar/internal/testkit/usage"
)

var benchTiles = flag.String("tiles", "../build/bench/seed-1", "the folder of full tiles that `make bench` leaves")

// BenchmarkFunctions times the bundles under the emulator. The pollers' times include moto's.
func BenchmarkFunctions(b *testing.B) {
	const repeats = 10
	s := newSeason(b)
	s.set(july(22), 19)
	s.runSchedules(s.now())
	report := func(name, start string, prepare func()) {
		var times []time.Duration
		for range repeats {
			prepare()
			began := time.Now()
			s.named(name).invoke(s.now(), events.SQSEvent{})
			times = append(times, time.Since(began))
		}
		slices.Sort(times)
		b.ReportMetric(float64(times[repeats/2].Milliseconds()), name+"-"+start+"-ms")
	}
	for _, name := range []string{"ingest", "mapper", "catalog", "firms", "sweep"} {
		report(name, "cold", s.named(name).restart)
	}
	for _, name := range []string{"firms", "sweep"} {
		report(name, "warm", func() {})
	}
}

// BenchmarkFullTiles takes the NTC of a whole tile from a backfill to the season's file, through the bundles.
func BenchmarkFullTiles(b *testing.B) {
	for _, world := range []string{"scattered", "savanna"} {
		b.Run(world, func(b *testing.B) {
			items, err := os.ReadFile(filepath.Join(*benchTiles, world, "all.json"))
			if err != nil {
				b.Skipf("run `make bench` first: %v", err)
			}
			folder, api := b.TempDir(), feeds.NewEarthSearch(b, *benchTiles)
			api.AddFile(writeFile(b, folder, "items.json", string(bytes.ReplaceAll(items, []byte(`"../`), []byte(`"./`)))))
			account := deploy(b, synthesize(b, writeFile(b, folder, "settings.yaml", fmt.Sprintf(`
area: {tiles: [10SFH]}
sources: {scenes_api: %q, scenes_topic: %q, firms_url: %q, landcover: none}
`, api.URL, scenesTopic, feeds.NewFIRMS(b).URL))))
			output, err := exec.CommandContext(b.Context(), built(b, "bin/burnscar"), "backfill", "--tile", "10SFH",
				"--from", "2024-08-01", "--to", "2024-08-31", "--fires", filepath.Join(*benchTiles, world, "fires.csv")).CombinedOutput()
			require.NoError(b, err, "%s", output)

			now := (july(31) + 80).Time()
			account.drain(now)
			account.named("sweep").invoke(now, object{})
			for _, name := range []string{"mapper", "catalog", "sweep"} {
				f := account.named(name)
				b.ReportMetric(f.busy.Seconds(), name+"-s")
				b.ReportMetric(f.peakMegabytes(), name+"-MB")
			}
		})
	}
}

// peakMegabytes is the most that the bundle has held since its last cold start.
func (f *function) peakMegabytes() float64 {
	var children []string
	for _, list := range must(filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", f.emulator.Pid)))(f.t) {
		children = append(children, strings.Fields(string(readFile(f.t, list)))...)
	}
	require.Len(f.t, children, 1)
	peak, running := usage.PeakBytes(must(strconv.Atoi(children[0]))(f.t))
	require.True(f.t, running)
	return float64(peak) / (1 << 20)
}
