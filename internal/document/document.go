// Package document keeps Go values in a store as JSON that carries a format version.
package document

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/burnscar/burnscar/internal/fault"
	"github.com/burnscar/burnscar/internal/store"
)

const format = 1

type envelope[T any] struct {
	Format int `json:"format"`
	Data   T   `json:"data"`
}

// Encode wraps a value with the format version.
func Encode[T any](value T) ([]byte, error) { return json.Marshal(envelope[T]{format, value}) }

// Decode is the inverse of Encode. The name is for error messages.
func Decode[T any](name string, body []byte) (T, error) {
	var e envelope[T]
	err := json.Unmarshal(body, &e)
	switch {
	case e.Format > format:
		err = fault.Invalidf("%s has format %d, which is newer than this program: upgrade burnscar", name, e.Format)
	case err != nil:
		err = fault.Invalidf("%s is damaged: %w", name, err)
	case e.Format == 0:
		err = fault.Invalidf("%s was not written by burnscar", name)
	}
	return e.Data, err
}

// Read returns a stored value, or the zero value if there is none.
func Read[T any](ctx context.Context, s store.Store, key string) (value T, err error) {
	body, _, err := s.Get(ctx, key)
	if errors.Is(err, store.ErrNotFound) {
		return value, nil
	} else if err != nil {
		return value, err
	}
	return Decode[T](s.Location(key), body)
}

// Write stores a value whatever was there.
func Write[T any](ctx context.Context, s store.Store, key string, value T) error {
	body, err := Encode(value)
	if err != nil {
		return err
	}
	return s.Put(ctx, key, body)
}

// Update edits a stored value, starting from the zero value if there is none, and returns the result.
// edit runs again whenever another writer comes first.
func Update[T any](ctx context.Context, s store.Store, key string, edit func(*T) error) (value T, err error) {
	err = store.Update(ctx, s, key, func(current []byte) (_ []byte, err error) {
		value = *new(T)
		if current != nil {
			if value, err = Decode[T](s.Location(key), current); err != nil {
				return nil, err
			}
		}
		if err := edit(&value); err != nil {
			return nil, err
		}
		return Encode(value)
	})
	return value, err
}
