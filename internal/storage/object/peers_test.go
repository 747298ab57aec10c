//go:build peers

package object

import (
	"encoding/base64"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"
)

func freePort() string {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer func() { _ = listener.Close() }()
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}

// start runs a server until the test ends, and returns once ready has succeeded.
func start(t *testing.T, ready func() error, program string, args ...string) {
	t.Helper()
	server := exec.CommandContext(t.Context(), program, args...)
	server.Dir = t.TempDir()
	log := must(os.Create(filepath.Join(server.Dir, "log")))
	server.Stdout, server.Stderr = log, log
	check(t, server.Start())
	t.Cleanup(func() { _, _ = server.Wait(), log.Close() })
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(200 * time.Millisecond) {
		if err := ready(); err == nil {
			return
		} else if time.Now().After(deadline) {
			t.Fatalf("%s is not ready: %v\n%s", program, err, must(os.ReadFile(log.Name())))
		}
	}
}

func TestSeaweedFS(t *testing.T) {
	port, users := freePort(), filepath.Join(t.TempDir(), "users.json")
	check(t, os.WriteFile(users, fmt.Appendf(nil, `{"identities": [{"name": "tester", "actions": ["Admin"], "credentials": [{"accessKey": "tester", "secretKey": %q}]}]}`, testSecret), 0o600))
	args := []string{"server", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false", "-master.volumeSizeLimitMB=64", "-volume.max=32", "-volume.minFreeSpace=0",
		"-s3", "-s3.config=" + users, "-s3.port=" + port, "-s3.port.iceberg=0"}
	for _, flag := range []string{"s3.port.grpc", "master.port", "master.port.grpc", "volume.port", "volume.port.grpc", "filer.port", "filer.port.grpc"} {
		args = append(args, "-"+flag+"="+freePort())
	}
	settings := s3Settings("http://127.0.0.1:" + port)
	s := open(t, "s3a://data", settings)
	b, _ := s.bucket.(*s3Bucket)
	start(t, func() error {
		_, _ = send(t.Context(), b, request{method: http.MethodPut})
		_, err := b.put(t.Context(), "ready", make([]byte, 1<<20), anything)
		return err
	}, "weed", args...)
	b.copySize, s.lease = 6<<20, 2*time.Second
	contract(t, s)

	settings["fs.s3a.bucket.data.secret.key"] = "wrong"
	_, err := open(t, "s3a://data", settings).List(t.Context(), "s3a://data", "")
	expect(t, err, fs.ErrPermission)
}

func TestFakeGCSServer(t *testing.T) {
	port := freePort()
	s := open(t, "gs://data", map[string]string{"fs.gs.storage.root.url": "http://127.0.0.1:" + port, "fs.gs.auth.type": "UNAUTHENTICATED"})
	start(t, func() error {
		_, err := send(t.Context(), s.bucket.(service), request{method: http.MethodPost, path: "/storage/v1/b", body: []byte(`{"name": "data"}`)})
		return err
	}, "fake-gcs-server", "-scheme=http", "-host=127.0.0.1", "-port="+port, "-backend=memory")
	s.lease = 2 * time.Second
	contract(t, s)
}

func TestAzurite(t *testing.T) {
	port, key := freePort(), base64.StdEncoding.EncodeToString([]byte(testSecret))
	t.Setenv("AZURITE_ACCOUNTS", "account:"+key)
	s := open(t, "abfss://data@account.dfs.core.windows.net", map[string]string{
		"fs.azure.endpoint": "http://127.0.0.1:" + port + "/account", "fs.azure.account.key.account.dfs.core.windows.net": key,
	})
	start(t, func() error {
		_, err := send(t.Context(), s.bucket.(service), request{method: http.MethodPut, query: url.Values{"restype": {"container"}}})
		return err
	}, "azurite-blob", "--blobHost", "127.0.0.1", "--blobPort", port, "--inMemoryPersistence", "--disableTelemetry")
	s.lease = 2 * time.Second
	contract(t, s)
}
