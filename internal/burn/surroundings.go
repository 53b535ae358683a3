package burn

// Surroundings measures a block's drift between any two dates whose looks have been read.
// A pixel's own change counts only beyond that drift.
type Surroundings struct {
	block    *Block
	drifting bool
	// drifts is by later date, then earlier, each fitted on first use.
	drifts [][]*Drift
}

// NewSurroundings returns the surroundings of a block's pixels. Unless drifting, they are taken to stand still.
func NewSurroundings(block *Block, drifting bool) *Surroundings {
	return &Surroundings{block: block, drifting: drifting, drifts: make([][]*Drift, len(block.Days))}
}

func (s *Surroundings) drift(before, after int) *Drift {
	if s.drifts[after] == nil {
		s.drifts[after] = make([]*Drift, after)
	}
	if s.drifts[after][before] == nil {
		if s.drifts[after][before] = new(Drift); s.drifting {
			s.drifts[after][before] = fitDrift(s.block.Frames[before], s.block.Frames[after])
		}
	}
	return s.drifts[after][before]
}

// Level writes to out a pixel's series as it would have been if the surroundings had stayed as
// they were at look `anchor`. This is what the network sees.
func (s *Surroundings) Level(looks []Look, dates []int16, anchor int, out []Look) {
	// Errors add up along a series, so the sum is bounded; beyond that the network copes alone.
	const most = 0.7
	add := func(sum logs, later int, sign float32) logs {
		sum = sum.plus(s.drift(int(dates[later-1]), int(dates[later])).expected(logsOf(looks[later-1])), sign)
		return logs{clamp(sum.red, -most, most), clamp(sum.nir, -most, most), clamp(sum.swir1, -most, most), clamp(sum.swir2, -most, most)}
	}
	out[anchor] = looks[anchor]
	var earlier, later logs
	for i := anchor - 1; i >= 0; i-- {
		earlier = add(earlier, i+1, 1)
		out[i] = looks[i].shifted(earlier)
	}
	for i := anchor + 1; i < len(looks); i++ {
		later = add(later, i, -1)
		out[i] = looks[i].shifted(later)
	}
}
