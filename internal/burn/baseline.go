package burn

// noDate stands for a look that a pixel does not have.
const noDate = -1

// Baseline finds each pixel's last clear look before the period. Dates are offered from the
// newest back, so that no more history is read than the clouds make necessary.
type Baseline struct {
	block *Block
	// inPeriod counts clear looks, up to two.
	inPeriod []uint8
	before   []int16
	wanting  []int32
}

// Reset starts on a block whose classes are known for the period's dates.
func (b *Baseline) Reset(block *Block, period []int) {
	b.block, b.wanting = block, b.wanting[:0]
	clear(Resize(&b.inPeriod, block.Pixels()))
	for _, date := range period {
		for i, class := range block.Frames[date].Classes {
			if Clear(class) && b.inPeriod[i] < 2 {
				b.inPeriod[i]++
			}
		}
	}
	for i := range Resize(&b.before, block.Pixels()) {
		b.before[i] = noDate
		if b.inPeriod[i] > 0 {
			b.wanting = append(b.wanting, int32(i))
		}
	}
}

// Complete reports whether every pixel seen in the period has its look.
func (b *Baseline) Complete() bool { return len(b.wanting) == 0 }

// Wants reports whether the date has a clear view of a pixel that still lacks its look.
func (b *Baseline) Wants(date int) bool {
	classes := b.block.Frames[date].Classes
	for _, i := range b.wanting {
		if Clear(classes[i]) {
			return true
		}
	}
	return false
}

// Take gives the date to the pixels that want it.
func (b *Baseline) Take(date int) {
	classes, left := b.block.Frames[date].Classes, b.wanting[:0]
	for _, i := range b.wanting {
		if Clear(classes[i]) {
			b.before[i] = int16(date)
		} else {
			left = append(left, i)
		}
	}
	b.wanting = left
}

// Observed reports whether a burn could have been seen at a pixel: that takes a clear look in
// the period and another before it.
func (b *Baseline) Observed(pixel int) bool {
	return b.inPeriod[pixel] > 1 || b.before[pixel] != noDate
}
