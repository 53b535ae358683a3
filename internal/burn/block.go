package burn

import "github.com/burnscar/burnscar/internal/calendar"

// Frame is one day's view of a block, row by row.
type Frame struct {
	// Classes are Sen2Cor's; a pixel that lacks a band has class 0.
	Classes []uint8
	// Looks are meaningful where the class is clear.
	Looks []Look
}

// Block is a square of land through time. A frame's slices are empty until they have been read.
type Block struct {
	Width, Height int
	Days          []calendar.Day
	Frames        []Frame
}

// Pixels returns the number of pixels in each frame.
func (b *Block) Pixels() int { return b.Width * b.Height }

// Series returns a pixel's clear looks, in the storage of the given slices if that is enough.
func (b *Block) Series(pixel int, looks []Look, dates []int16) Series {
	looks, dates = looks[:0], dates[:0]
	for date := range b.Frames {
		if frame := &b.Frames[date]; Clear(frame.Classes[pixel]) {
			looks, dates = append(looks, frame.Looks[pixel]), append(dates, int16(date))
		}
	}
	return Series{pixel, looks, dates}
}

// Resize gives a plane a length, reusing its storage if it can. The content is undefined.
func Resize[T any](plane *[]T, length int) []T {
	if cap(*plane) < length {
		*plane = make([]T, length)
	}
	*plane = (*plane)[:length]
	return *plane
}
