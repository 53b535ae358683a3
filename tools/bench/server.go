package main

import (
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"time"
)

// The link from Lambda to S3, roughly.
const (
	latency        = 30 * time.Millisecond
	bytesPerSecond = 80e6
)

// slowServer serves a folder on loopback, over one link that all requests share.
type slowServer struct {
	*httptest.Server
	bytes, requests atomic.Int64

	mutex sync.Mutex
	// free is when the link will have sent all that it has been given.
	free time.Time
}

func newSlowServer(dir string) *slowServer {
	s, files := &slowServer{}, http.FileServer(http.Dir(dir))
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.requests.Add(1)
		time.Sleep(latency)
		files.ServeHTTP(slowWriter{w, s}, r)
	}))
	return s
}

type slowWriter struct {
	http.ResponseWriter
	link *slowServer
}

func (w slowWriter) Write(chunk []byte) (int, error) {
	w.link.bytes.Add(int64(len(chunk)))
	w.link.mutex.Lock()
	if now := time.Now(); w.link.free.Before(now) {
		w.link.free = now
	}
	w.link.free = w.link.free.Add(time.Duration(float64(len(chunk)) / bytesPerSecond * float64(time.Second)))
	sent := w.link.free
	w.link.mutex.Unlock()
	time.Sleep(time.Until(sent))
	return w.ResponseWriter.Write(chunk)
}
