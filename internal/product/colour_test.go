package product_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/burnscar/burnscar/internal/product"
)

func TestEveryBurnedValueHasOneOpaqueClass(t *testing.T) {
	for _, asset := range product.Rasters {
		next := int16(1)
		for _, class := range product.Classes(asset) {
			assert.Equal(t, next, class.Min, class.Name)
			assert.Equal(t, class, product.ClassOf(asset, class.Min))
			assert.Equal(t, class, product.ClassOf(asset, class.Max))
			assert.EqualValues(t, 255, class.Colour.A)
			next = class.Max + 1
		}
		assert.NotEqual(t, product.Colour(asset, product.Unburned), product.Colour(asset, product.Unobserved))
	}
}
