package burn

import "github.com/burnscar/burnscar/internal/calendar"

// Focus returns the part of a series that is worth the network's time: the period's notable
// changes, the days in which a rival to them could lie, and some context. That is the whole
// series unless it saves enough to pay for a second try.
func (j Judge) Focus(period calendar.Period, looks []Look, dates []int16) (from, to int) {
	const notable, context = 0.12, 3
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
	from, to = max(first-context, 0), min(last+context+1, len(looks))
	for from > 0 && day(from) >= day(first)-BufferDays {
		from--
	}
	for to < len(looks) && day(to) <= day(last)+BufferDays {
		to++
	}
	if 5*(to-from) > 3*len(looks) {
		return 0, len(looks)
	}
	return from, to
}

// Dismissed reports whether a finding from part of a series is too weak for the rest to matter.
// A strong one proves nothing: only its history tells a tilled field from a burn.
func (f Finding) Dismissed() bool { return f.Probability < 0.1 }
