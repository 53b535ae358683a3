package burn

import "github.com/burnscar/burnscar/internal/calendar"

// ContextLooks is how many clear looks the network needs on each side of a change. More of them
// hardly move its answer.
const ContextLooks = 3

// Focus returns the part of a series that is worth the network's time: the period's notable
// changes, the days in which a rival to them could lie, and some context.
func (j Judge) Focus(period calendar.Period, looks []Look, dates []int16) (from, to int) {
	const notable = 0.12
	day := func(i int) calendar.Day { return j.Block.Days[dates[i]] }
	var first, last int
	var largest float32
	for i := 1; i < len(looks); i++ {
		if !period.Contains(day(i)) {
			continue
		}
		switch change := j.Around.drift(int(dates[i-1]), int(dates[i])).change(looks[i-1], looks[i]); {
		case change >= notable && largest >= notable:
			last = i
		case change > largest:
			first, last, largest = i, i, change
		}
	}
	if first == 0 {
		return 0, len(looks)
	}
	from, to = max(first-ContextLooks, 0), min(last+ContextLooks+1, len(looks))
	for from > 0 && day(from) >= day(first)-BufferDays {
		from--
	}
	for to < len(looks) && day(to) <= day(last)+BufferDays {
		to++
	}
	return from, to
}
