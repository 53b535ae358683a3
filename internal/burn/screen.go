package burn

// The screen works in cells of 4 x 4 pixels.
const (
	cellShift = 2
	// leastCellChange is the summed change below which a cell is not worth a probe.
	leastCellChange = 0.35
)

// Probe is the most changed pixel of a cell on one date. The network judges it from these two
// looks alone, and only pixels near a promising probe have their whole series judged.
type Probe struct {
	Pixel         int
	Before, After int
	Looks         [2]Look
	Change        float32
}

// Screen picks the pixels of a block that the network must see.
type Screen struct {
	width, cellsAcross int
	// previous is the date of each pixel's last clear look.
	previous  []int16
	changed   []bool
	cells     []cell
	promising []bool
	probes    []Probe
	pixels    []int32
}

type cell struct {
	sum, most float32
	pixel     int32
	before    int16
}

// Probes compares each look of the period with the one before. The result lasts until the next call.
func (s *Screen) Probes(baseline *Baseline, around *Surroundings, period []int) []Probe {
	block := baseline.block
	s.width, s.cellsAcross = block.Width, (block.Width-1)>>cellShift+1
	cells := s.cellsAcross * ((block.Height-1)>>cellShift + 1)
	clear(Resize(&s.changed, block.Pixels()))
	clear(Resize(&s.promising, cells))
	s.previous = append(s.previous[:0], baseline.before...)
	s.probes = s.probes[:0]
	for _, date := range period {
		clear(Resize(&s.cells, cells))
		s.compare(block, around, date)
		for _, c := range s.cells {
			if c.sum >= leastCellChange {
				looks := [2]Look{block.Frames[c.before].Looks[c.pixel], block.Frames[date].Looks[c.pixel]}
				around.Level(looks[:], []int16{c.before, int16(date)}, 1, looks[:])
				s.probes = append(s.probes, Probe{int(c.pixel), int(c.before), date, looks, c.most})
			}
		}
	}
	return s.probes
}

func (s *Screen) compare(block *Block, around *Surroundings, date int) {
	frame := block.Frames[date]
	var earlier Frame
	var drift *Drift
	earlierDate := int16(noDate)
	for y := range block.Height {
		start := y * s.width
		cells := s.cells[y>>cellShift*s.cellsAcross:]
		looks, previous := frame.Looks[start:][:s.width], s.previous[start:][:s.width]
		for x, class := range frame.Classes[start:][:s.width] {
			if !Clear(class) {
				continue
			}
			last := previous[x]
			previous[x] = int16(date)
			if last == noDate {
				continue
			}
			if last != earlierDate {
				earlierDate, earlier, drift = last, block.Frames[last], around.drift(int(last), date)
			}
			before := earlier.Looks[start+x]
			if change := drift.change(before, looks[x]); change > leastChange && canBurn(earlier.Classes[start+x], before) {
				s.changed[start+x] = true
				c := &cells[x>>cellShift]
				c.sum += min(change, clearChange)
				if change > c.most {
					c.most, c.pixel, c.before = change, int32(start+x), last
				}
			}
		}
	}
}

// Promising marks a probe's cell and its neighbours for a full look.
func (s *Screen) Promising(probe Probe) {
	column, row := probe.Pixel%s.width>>cellShift, probe.Pixel/s.width>>cellShift
	for y := max(row-1, 0); y <= min(row+1, len(s.promising)/s.cellsAcross-1); y++ {
		for x := max(column-1, 0); x <= min(column+1, s.cellsAcross-1); x++ {
			s.promising[y*s.cellsAcross+x] = true
		}
	}
}

// Pixels returns the changed pixels near promising probes or, if exhaustive, all changed pixels.
// The result lasts until the next call.
func (s *Screen) Pixels(exhaustive bool) []int32 {
	s.pixels = s.pixels[:0]
	for y := range len(s.changed) / s.width {
		for column, promising := range s.promising[y>>cellShift*s.cellsAcross:][:s.cellsAcross] {
			if !promising && !exhaustive {
				continue
			}
			for i := y*s.width + column<<cellShift; i < y*s.width+min((column+1)<<cellShift, s.width); i++ {
				if s.changed[i] {
					s.pixels = append(s.pixels, int32(i))
				}
			}
		}
	}
	return s.pixels
}
