package network

import (
	"errors"
	"fmt"
	"runtime"
	"sync"

	ort "github.com/yalue/onnxruntime_go"

	"github.com/burnscar/burnscar/internal/burn"
)

// targetCount is the number of network outputs per look.
const targetCount = 2

// startRuntime loads ONNX Runtime from the binary's own library path.
var startRuntime = sync.OnceValue(func() error {
	library := "libonnxruntime.so"
	if runtime.GOOS == "darwin" {
		library = "libonnxruntime.dylib"
	}
	ort.SetSharedLibraryPath(library)
	if err := ort.InitializeEnvironment(ort.WithLogLevelFatal()); err != nil {
		return fmt.Errorf("start ONNX Runtime: %w", err)
	}
	return ort.DisableTelemetry()
})

// session is one ONNX graph. It is safe for concurrent use.
type session struct{ *ort.DynamicAdvancedSession }

func newSession(graph []byte) (session, error) {
	options, err := ort.NewSessionOptions()
	if err != nil {
		return session{}, err
	}
	defer options.Destroy()
	// Blocks already keep every core busy, and one thread makes results repeatable.
	if err := errors.Join(options.SetIntraOpNumThreads(1), options.SetInterOpNumThreads(1)); err != nil {
		return session{}, err
	}
	opened, err := ort.NewDynamicAdvancedSessionWithONNXData(graph, []string{"series"}, []string{"burn"}, options)
	return session{opened}, err
}

// run fills targets from features. Both are ordered by date, then pixel.
func (s session) run(dates, pixels int, features, targets []float32) error {
	in, err := ort.NewTensor(ort.NewShape(int64(dates), int64(pixels), burn.FeatureCount), features)
	if err != nil {
		return err
	}
	defer in.Destroy()
	out, err := ort.NewTensor(ort.NewShape(int64(dates), int64(pixels), targetCount), targets)
	if err != nil {
		return err
	}
	defer out.Destroy()
	return s.Run([]ort.Value{in}, []ort.Value{out})
}
