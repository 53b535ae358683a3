package store

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/burnscar/burnscar/internal/fault"
)

// folder keeps each object in a file. It works through os.Root, so not even a symbolic link leads out.
type folder struct{ dir string }

func openFolder(dir string) (Store, error) {
	if info, err := os.Stat(dir); errors.Is(err, syscall.ENOTDIR) || err == nil && !info.IsDir() {
		return nil, fault.Invalidf("%s is not a folder: give the folder that holds, or will hold, catalog.json", dir)
	}
	return folder{dir}, nil
}

func (f folder) Location(key string) string { return filepath.Join(f.dir, key) }

func (f folder) Open(ctx context.Context, key string) (io.ReadSeekCloser, Info, error) {
	if err := admit(ctx, key); err != nil {
		return nil, Info{}, err
	}
	file, err := os.OpenInRoot(f.dir, key)
	if missing(err) {
		err = ErrNotFound
	}
	if err != nil {
		return nil, Info{}, fmt.Errorf("read %s: %w", f.Location(key), err)
	}
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = ErrNotFound
	}
	if err != nil {
		file.Close()
		return nil, Info{}, fmt.Errorf("read %s: %w", f.Location(key), err)
	}
	return file, Info{Key: key, Size: info.Size(), Modified: info.ModTime()}, nil
}

func missing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.ENAMETOOLONG)
}

func (f folder) Get(ctx context.Context, key string) ([]byte, Version, error) {
	file, info, err := f.Open(ctx, key)
	if err != nil {
		return nil, Absent, err
	}
	defer file.Close()
	body := make([]byte, info.Size)
	if _, err := io.ReadFull(file, body); err != nil {
		return nil, Absent, fmt.Errorf("read %s: %w", f.Location(key), err)
	}
	return body, Version(fmt.Sprintf("%x", sha256.Sum256(body))), nil
}

func (f folder) Put(ctx context.Context, key string, body []byte) error {
	return f.change(ctx, key, func(d draft) error { return d.commit(body) })
}

func (f folder) PutIf(ctx context.Context, key string, body []byte, version Version) error {
	return f.change(ctx, key, func(d draft) error {
		_, current, err := f.Get(ctx, key)
		if err != nil && !errors.Is(err, ErrNotFound) {
			return err
		}
		if current != version {
			return ErrConflict
		}
		return d.commit(body)
	})
}

func (f folder) Delete(ctx context.Context, key string) error {
	file, _, err := f.Open(ctx, key)
	if errors.Is(err, ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	file.Close()
	return f.change(ctx, key, func(d draft) error {
		if err := d.root.Remove(key); !missing(err) {
			return err
		}
		return nil
	})
}

// change runs edit while no other goroutine or process can change the key.
func (f folder) change(ctx context.Context, key string, edit func(draft) error) (err error) {
	if err := admit(ctx, key); err != nil {
		return err
	}
	defer func() {
		if errors.Is(err, syscall.ENOSPC) {
			err = fmt.Errorf("%w; free some space and run the command again", syscall.ENOSPC)
		}
		if err != nil {
			err = fmt.Errorf("write %s: %w", f.Location(key), err)
		}
	}()
	if err := os.MkdirAll(f.dir, 0o777); err != nil {
		return err
	}
	root, err := os.OpenRoot(f.dir)
	if err != nil {
		return err
	}
	defer root.Close()
	d, err := lockDraft(root, key)
	if err != nil {
		return err
	}
	defer d.release()
	return edit(d)
}

// draft is the hidden file beside a key in which its next content is written. It is also the key's
// lock. The kernel frees the lock of a killed writer, and the next writer reuses what it left.
type draft struct {
	root      *os.Root
	file      *os.File
	name, key string
}

func lockDraft(root *os.Root, key string) (draft, error) {
	d := draft{root: root, key: key, name: path.Join(path.Dir(key), "."+path.Base(key)+".draft")}
	err := root.MkdirAll(path.Dir(key), 0o777)
	for err == nil {
		if d.file, err = root.OpenFile(d.name, os.O_WRONLY|os.O_CREATE, 0o666); err != nil {
			break
		}
		// The writer that we waited for has usually renamed or removed the file that we hold.
		if err = syscall.Flock(int(d.file.Fd()), syscall.LOCK_EX); err == nil && d.inPlace() {
			return d, nil
		}
		d.file.Close()
	}
	return d, err
}

func (d draft) inPlace() bool {
	held, _ := d.file.Stat()
	named, _ := d.root.Stat(d.name)
	return os.SameFile(held, named)
}

func (d draft) commit(body []byte) error {
	if err := d.file.Truncate(0); err != nil {
		return err
	}
	if _, err := d.file.Write(body); err != nil {
		return err
	}
	if err := d.file.Sync(); err != nil {
		return err
	}
	return d.root.Rename(d.name, d.key)
}

func (d draft) release() {
	if d.inPlace() {
		_ = d.root.Remove(d.name) // if it stays, it is hidden and the next writer takes it over
	}
	d.file.Close()
}

func (f folder) List(ctx context.Context, prefix string) iter.Seq2[Info, error] {
	return func(yield func(Info, error) bool) {
		dir, _ := path.Split(prefix)
		root, err := os.OpenRoot(f.dir)
		if err == nil {
			defer root.Close()
			err = walk(ctx, root, dir, prefix, yield)
		}
		if err != nil && !missing(err) && !errors.Is(err, fs.SkipAll) {
			yield(Info{}, fmt.Errorf("list %s: %w", f.Location(prefix), err))
		}
	}
}

// walk yields the files below dir, which is empty or ends in a slash, in the order that S3 would.
func walk(ctx context.Context, root *os.Root, dir, prefix string, yield func(Info, error) bool) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	entries, err := fs.ReadDir(root.FS(), path.Clean(dir))
	if err != nil {
		return err
	}
	keyOf := func(entry fs.DirEntry) string {
		if entry.IsDir() {
			return dir + entry.Name() + "/"
		}
		return dir + entry.Name()
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(keyOf(a), keyOf(b)) })
	for _, entry := range entries {
		key := keyOf(entry)
		var info fs.FileInfo
		switch {
		case !strings.HasPrefix(key, prefix) || !ValidKey(entry.Name()):
		case entry.IsDir():
			err = walk(ctx, root, key, prefix, yield)
		case entry.Type().IsRegular():
			if info, err = entry.Info(); err == nil && !yield(Info{Key: key, Size: info.Size(), Modified: info.ModTime()}, nil) {
				err = fs.SkipAll
			}
		}
		if err != nil && !missing(err) {
			return err
		}
	}
	return nil
}
