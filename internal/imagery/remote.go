package imagery

import (
	"context"
	"errors"
	"io"
	"sync/atomic"

	"github.com/burnscar/burnscar/internal/fault"
	"github.com/burnscar/burnscar/internal/remote"
)

const (
	// headerBytes holds every directory of an Earth Search COG, which GDAL reads in many small steps.
	headerBytes = 32 << 10
	// smallFileBytes is the size below which one request for everything beats one per block.
	smallFileBytes = 4 << 20
)

// remoteFile is a file behind an address, with its first bytes at hand.
type remoteFile struct {
	read func(buffer []byte, offset int64) (int, error)
	head []byte
	// outage holds a failure that says nothing about the file itself.
	outage *atomic.Pointer[error]
}

func openRemote(ctx context.Context, files *remote.Reader, href string, outage *atomic.Pointer[error]) (*io.SectionReader, error) {
	file := &remoteFile{outage: outage, read: func(buffer []byte, offset int64) (int, error) {
		return files.ReadAt(ctx, href, buffer, offset)
	}}
	size, err := files.Size(ctx, href)
	if err != nil {
		return nil, file.note(err)
	}
	length := size
	if size > smallFileBytes {
		length = headerBytes
	}
	head := make([]byte, length)
	if _, err := file.ReadAt(head, 0); err != nil {
		return nil, err
	}
	file.head = head
	return io.NewSectionReader(file, 0, size), nil
}

func (f *remoteFile) ReadAt(buffer []byte, offset int64) (int, error) {
	if offset+int64(len(buffer)) <= int64(len(f.head)) {
		return copy(buffer, f.head[offset:]), nil
	}
	n, err := f.read(buffer, offset)
	return n, f.note(err)
}

// note remembers a passing fault, which GDAL would report just as it does a corrupt file.
func (f *remoteFile) note(err error) error {
	if err != nil && err != io.EOF && (!fault.IsInvalid(err) || errors.Is(err, remote.ErrNotAllowed)) {
		f.outage.CompareAndSwap(nil, &err)
	}
	return err
}
