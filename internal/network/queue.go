package network

import "github.com/burnscar/burnscar/internal/burn"

const (
	// batchPixels spreads the cost of each step, while its activations still fit in cache.
	batchPixels = 512
	// overlap is how many looks of context a window leaves on each inner side.
	overlap = 4
)

// Queue gathers series into batches of one length. It belongs to one goroutine.
type Queue struct {
	model    *Model
	waiting  [Longest + 1][]window
	features []float32
	targets  []float32
	err      error
}

// window is a run of looks, and where the predictions from its look `first` onwards go.
type window struct {
	looks []burn.Look
	first int
	out   []burn.Prediction
}

// NewQueue returns an empty queue.
func (m *Model) NewQueue() *Queue {
	return &Queue{
		model:    m,
		features: make([]float32, Longest*batchPixels*burn.FeatureCount),
		targets:  make([]float32, Longest*batchPixels*targetCount),
	}
}

// Add asks for one prediction per look of a series of two or more. Both slices must be left
// alone until Flush. A long series goes through overlapping windows.
func (q *Queue) Add(looks []burn.Look, out []burn.Prediction) {
	for done := 0; done < len(looks); {
		start := max(0, min(done-overlap, len(looks)-Longest))
		end := min(start+Longest, len(looks))
		until := end
		if end < len(looks) {
			until -= overlap
		}
		dates := end - start
		q.waiting[dates] = append(q.waiting[dates], window{looks[start:end], done - start, out[done:until]})
		if len(q.waiting[dates]) == batchPixels {
			q.run(dates)
		}
		done = until
	}
}

// Flush completes every prediction asked for so far.
func (q *Queue) Flush() error {
	for dates := range q.waiting {
		q.run(dates)
	}
	return q.err
}

func (q *Queue) run(dates int) {
	batch := q.waiting[dates]
	q.waiting[dates] = batch[:0]
	if len(batch) == 0 || q.err != nil {
		return
	}
	for pixel, w := range batch {
		for date, look := range w.looks {
			*(*[burn.FeatureCount]float32)(q.features[(date*len(batch)+pixel)*burn.FeatureCount:]) = q.model.Scaling.Features(look)
		}
	}
	looks := dates * len(batch)
	q.err = q.model.sessions[dates].run(dates, len(batch), q.features[:looks*burn.FeatureCount], q.targets[:looks*targetCount])
	for pixel, w := range batch {
		for i := range w.out {
			at := ((w.first+i)*len(batch) + pixel) * targetCount
			w.out[i] = burn.Prediction{Fraction: q.targets[at], Large: q.targets[at+1]}
		}
	}
}
