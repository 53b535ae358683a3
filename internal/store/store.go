// Package store keeps objects in a folder or under an S3 prefix. Conditional writes are its only lock.
package store

import (
	"context"
	"errors"
	"iter"
	"time"
)

// Errors that callers act on.
var (
	ErrNotFound = errors.New("no such object")
	ErrConflict = errors.New("object changed since it was read")
)

// Version identifies one state of an object.
type Version string

// Absent is the version of an object that does not exist.
const Absent Version = ""

// Info describes an object without its content.
type Info struct {
	Key      string
	Size     int64
	Modified time.Time
}

// Store holds objects under slash-separated keys. A reader sees a write whole or not at all.
type Store interface {
	Get(ctx context.Context, key string) ([]byte, Version, error)
	Put(ctx context.Context, key string, body []byte) error
	// PutIf writes only while the object is at the given version, and else returns ErrConflict.
	PutIf(ctx context.Context, key string, body []byte, version Version) error
	Delete(ctx context.Context, key string) error
	// List yields the objects whose keys start with prefix, in key order.
	List(ctx context.Context, prefix string) iter.Seq2[Info, error]
	// Location returns the path or s3:// address of a key, for people.
	Location(key string) string
}
