package job

import (
	"slices"

	"github.com/burnscar/burnscar/internal/burn"
)

// readHistory reads every date that the focus of any of the pixels could take in, and returns them.
func (w *worker) readHistory(pixels []int32, period []int) ([]int, error) {
	all := w.Stack.AllDates()
	if w.Exhaustive {
		return all, w.view.ReadLooks(all...)
	}
	first, err := w.furthest(pixels, period[0], -1)
	if err != nil {
		return nil, err
	}
	last, err := w.furthest(pixels, period[len(period)-1], 1)
	if err != nil {
		return nil, err
	}
	// The baseline may lie further back, where a band had holes.
	for date, frame := range w.view.Frames[:first] {
		if len(frame.Looks) > 0 {
			first = date
			break
		}
	}
	return all[first : last+1], w.view.ReadLooks(all[first : last+1]...)
}

// furthest walks out from the period's edge, through the buffer and on until every pixel has its
// context. Going back, that includes a look before the buffer, to compare the first one in it with.
func (w *worker) furthest(pixels []int32, date, step int) (int, error) {
	type need struct {
		pixel int32
		looks int8
	}
	wanting := make([]need, len(pixels))
	for i, pixel := range pixels {
		wanting[i] = need{pixel, burn.ContextLooks}
	}
	buffered := w.Period.Widen(burn.BufferDays)
	for next := date + step; next >= 0 && next < len(w.Stack.Days); next += step {
		inBuffer := buffered.Contains(w.Stack.Days[next])
		if !inBuffer {
			wanting = slices.DeleteFunc(wanting, func(n need) bool { return n.looks <= 0 })
		}
		if len(wanting) == 0 {
			break
		}
		if err := w.view.ReadClasses(next); err != nil {
			return 0, err
		}
		fewest, classes := int8(0), w.view.Frames[next].Classes
		if inBuffer && step < 0 {
			fewest = 1
		}
		for i, n := range wanting {
			if burn.Clear(classes[n.pixel]) {
				wanting[i].looks = max(n.looks-1, fewest)
			}
		}
		date = next
	}
	return date, nil
}
