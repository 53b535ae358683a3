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
