package imagery

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync"
	"sync/atomic"

	"github.com/burnscar/burnscar/internal/burn"
	"github.com/burnscar/burnscar/internal/grid"
	"github.com/burnscar/burnscar/internal/raster"
	"github.com/burnscar/burnscar/internal/remote"
	"github.com/burnscar/burnscar/internal/scene"
)

// lookBands are the bands of a burn.Look, in the order of its fields.
var lookBands = [...]scene.Band{scene.Red, scene.NIR, scene.SWIR1, scene.SWIR2}

// granule is one scene's files, each opened on first use.
type granule struct {
	scene.Scene
	open func(scene.Band) (*raster.Band, error)
	// testedOffset is the offset that the pixels show, for scenes whose metadata cannot tell.
	testedOffset func() (float64, error)

	mutex  sync.Mutex
	opened []*raster.Band
	// defect is why some or all of the scene could not be used.
	defect string
}

func newGranule(ctx context.Context, files *remote.Reader, s scene.Scene, outage *atomic.Pointer[error]) *granule {
	g := &granule{Scene: s}
	openers := map[scene.Band]func() (*raster.Band, error){}
	for name, asset := range s.Assets {
		openers[name] = sync.OnceValues(func() (*raster.Band, error) {
			band, err := openAsset(ctx, files, asset.Href, s.Tile, outage)
			if err == nil {
				g.mutex.Lock()
				defer g.mutex.Unlock()
				g.opened = append(g.opened, band)
			}
			return band, err
		})
	}
	g.open = func(name scene.Band) (*raster.Band, error) {
		if openers[name] == nil {
			return nil, errNoAsset
		}
		return openers[name]()
	}
	g.testedOffset = sync.OnceValues(g.testOffset)
	return g
}

var errNoAsset = errors.New("the item has no such asset")

func openAsset(ctx context.Context, files *remote.Reader, href string, tile grid.Tile, outage *atomic.Pointer[error]) (*raster.Band, error) {
	if !remote.IsRemote(href) {
		return raster.OpenBand(href, tile)
	}
	content, err := openRemote(ctx, files, href, outage)
	if err != nil {
		return nil, err
	}
	return raster.OpenBandFrom(content, tile)
}

// readBand reports whether it could fill out; if not, the granule keeps the reason.
func readBand[P raster.Pixel](g *granule, name scene.Band, window grid.Window, out []P) bool {
	band, err := g.open(name)
	if err == nil {
		err = raster.Read(band, window, out)
	}
	if err != nil {
		g.fail(fmt.Sprintf("%s: %s", name, describe(err, g.Assets[name].Href, band != nil)))
	}
	return err == nil
}

// fail keeps the first reason in alphabetical order, so that it does not depend on timing.
func (g *granule) fail(reason string) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	if g.defect == "" || reason < g.defect {
		g.defect = reason
	}
}

func (g *granule) readClasses(window grid.Window, out []uint8) {
	if !readBand(g, scene.SCL, window, out) {
		clear(out)
	}
}

// readLooks fills a frame whose classes are known, and blanks the class wherever a band has no data.
func (g *granule) readLooks(window grid.Window, frame burn.Frame) {
	var numbers [len(lookBands)][]uint16
	var tables [len(lookBands)]*reflectanceTable
	var wait sync.WaitGroup
	for i, name := range lookBands {
		buffer := numberPool.Get().(*[]uint16)
		defer numberPool.Put(buffer)
		numbers[i] = burn.Resize(buffer, len(frame.Classes))
		wait.Go(func() { tables[i] = g.readNumbers(name, window, numbers[i]) })
	}
	wait.Wait()
	for _, table := range tables {
		if table == nil {
			clear(frame.Classes)
			return
		}
	}
	looks := frame.Looks
	classes, red, nir, swir1, swir2 := frame.Classes[:len(looks)], numbers[0][:len(looks)], numbers[1][:len(looks)], numbers[2][:len(looks)], numbers[3][:len(looks)]
	redTable, nirTable, swir1Table, swir2Table := tables[0], tables[1], tables[2], tables[3]
	for i := range looks {
		looks[i] = burn.Look{Red: redTable[red[i]], NIR: nirTable[nir[i]], SWIR1: swir1Table[swir1[i]], SWIR2: swir2Table[swir2[i]]}
		if red[i] == 0 || nir[i] == 0 || swir1[i] == 0 || swir2[i] == 0 {
			classes[i] = 0
		}
	}
}

// readNumbers reads a band's DNs and returns their meaning, or nil if either is not to be had.
func (g *granule) readNumbers(name scene.Band, window grid.Window, out []uint16) *reflectanceTable {
	if !readBand(g, name, window, out) {
		return nil
	}
	asset := g.Assets[name]
	if g.OffsetUncertain {
		var err error
		if asset.Offset, err = g.testedOffset(); err != nil {
			g.fail(err.Error())
			return nil
		}
	}
	return tableFor(asset.Scale, asset.Offset)
}

func (g *granule) close() error {
	var err error
	for _, band := range g.opened {
		err = errors.Join(err, band.Close())
	}
	return err
}

// reflectanceTable turns a DN into reflectance x 10000.
type reflectanceTable [math.MaxUint16 + 1]int16

var reflectanceTables sync.Map

func tableFor(scale, offset float64) *reflectanceTable {
	key := [2]float64{scale, offset}
	if table, ok := reflectanceTables.Load(key); ok {
		return table.(*reflectanceTable)
	}
	table := new(reflectanceTable)
	for number := range table {
		table[number] = int16(max(min(math.Round((float64(number)*scale+offset)*burn.One), math.MaxInt16), math.MinInt16))
	}
	reflectanceTables.Store(key, table)
	return table
}

var numberPool = sync.Pool{New: func() any { return new([]uint16) }}
