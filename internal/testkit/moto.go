package testkit

import (
	"bufio"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// motoServer prints its port, and lives until its input closes, so it never outlasts a test that dies.
const motoServer = `
import logging, sys, threading
from moto.s3.responses import S3Response
from moto.server import ThreadedMotoServer

# moto checks a write's condition and then writes without a lock; on S3 the two are one step.
lock, respond = threading.Lock(), S3Response._key_response
def respond_alone(*args):
    with lock:
        return respond(*args)
S3Response._key_response = respond_alone

logging.getLogger("werkzeug").setLevel(logging.ERROR)
server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
server.start()
print(server.get_host_and_port()[1], flush=True)
sys.stdin.read()
`

// Moto starts an AWS emulator on loopback with the given S3 buckets, points AWS clients at it,
// and returns its address. It takes a second or two, so share it between subtests.
func Moto(t testing.TB, buckets ...string) string {
	t.Helper()
	PointAWSAt(t, "http://127.0.0.1:9") // moto itself must not find real credentials
	server := exec.Command(Tool(t, "tools", "python"), "-c", motoServer)
	server.Stderr = os.Stderr
	_, err := server.StdinPipe()
	require.NoError(t, err)
	output, err := server.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, server.Start())
	t.Cleanup(func() {
		_ = server.Process.Kill()
		_ = server.Wait()
	})
	port, err := bufio.NewReader(output).ReadString('\n')
	require.NoError(t, err, "moto did not start")
	go io.Copy(io.Discard, output) //nolint:errcheck // only keeps the pipe from filling
	endpoint := "http://127.0.0.1:" + strings.TrimSpace(port)
	PointAWSAt(t, endpoint)

	for _, bucket := range buckets {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPut, endpoint+"/"+bucket, nil)
		require.NoError(t, err)
		response, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		response.Body.Close()
		require.Equal(t, http.StatusOK, response.StatusCode, "create the bucket %s", bucket)
	}
	return endpoint
}

// PointAWSAt sends the test's AWS calls, and those of programs it starts, to one endpoint with dummy credentials.
func PointAWSAt(t testing.TB, endpoint string) {
	t.Helper()
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "") // restores it afterwards
			require.NoError(t, os.Unsetenv(name))
		}
	}
	for name, value := range map[string]string{
		"AWS_ENDPOINT_URL":            endpoint,
		"AWS_ACCESS_KEY_ID":           "test",
		"AWS_SECRET_ACCESS_KEY":       "test",
		"AWS_REGION":                  "us-west-2",
		"AWS_DEFAULT_REGION":          "us-west-2",
		"AWS_EC2_METADATA_DISABLED":   "true",
		"AWS_CONFIG_FILE":             os.DevNull,
		"AWS_SHARED_CREDENTIALS_FILE": os.DevNull,
	} {
		t.Setenv(name, value)
	}
}
