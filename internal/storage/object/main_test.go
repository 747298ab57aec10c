package object

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"vonk/internal/storage"
)

const (
	testSecret = "wJalrXUtnFEMI"
	azureRoot  = "abfss://data@account.dfs.core.windows.net"
	// closedPort is on loopback, where nothing listens.
	closedPort = "http://127.0.0.1:1"
)

func TestMain(m *testing.M) {
	isolateEnvironment()
	for _, t := range []*http.Transport{transport, http.DefaultTransport.(*http.Transport)} {
		t.Proxy = nil
		t.DialContext = dialLoopback
	}
	// All of httptest's servers have one certificate.
	server := httptest.NewTLSServer(nil)
	transport.TLSClientConfig = &tls.Config{RootCAs: server.Client().Transport.(*http.Transport).TLSClientConfig.RootCAs}
	server.Close()

	firstPause = time.Millisecond
	os.Exit(m.Run())
}

// isolateEnvironment keeps the vendors' libraries from the developer's own credentials, and from every metadata service.
func isolateEnvironment() {
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		switch prefix, _, _ := strings.Cut(strings.ToUpper(name), "_"); prefix {
		case "AWS", "AZURE", "GOOGLE", "IDENTITY", "IMDS", "MSI", "STORAGE", "HTTP", "HTTPS":
			_ = os.Unsetenv(name)
		}
	}
	nowhere := filepath.Join(os.TempDir(), "no-such-file")
	for name, value := range map[string]string{
		"AWS_EC2_METADATA_DISABLED":      "true",
		"AWS_CONFIG_FILE":                nowhere,
		"AWS_SHARED_CREDENTIALS_FILE":    nowhere,
		"AWS_ENDPOINT_URL_STS":           closedPort,
		"GOOGLE_APPLICATION_CREDENTIALS": nowhere,
		"AZURE_TOKEN_CREDENTIALS":        "prod", // which leaves out the Azure CLI
		"AZURE_AUTHORITY_HOST":           "https://127.0.0.1:1",
		"IDENTITY_ENDPOINT":              closedPort, // which takes the place of the metadata service
		"IDENTITY_HEADER":                "header",
	} {
		_ = os.Setenv(name, value)
	}
}

// dialLoopback connects to 127.0.0.1, which every name under localhost stands for, and refuses any other host without looking it up.
func dialLoopback(ctx context.Context, network, address string) (net.Conn, error) {
	host, port, _ := net.SplitHostPort(address)
	if host != "127.0.0.1" && !strings.HasSuffix("."+host, ".localhost") {
		return nil, fmt.Errorf("a test tried to reach %s", address)
	}
	return new(net.Dialer).DialContext(ctx, network, "127.0.0.1:"+port)
}

// serve runs a server until the test ends, and returns its URL.
func serve(t *testing.T, handle http.HandlerFunc) string {
	return closeAtEnd(t, httptest.NewServer(handle))
}

func serveTLS(t *testing.T, handle http.HandlerFunc) string {
	return closeAtEnd(t, httptest.NewTLSServer(handle))
}

func closeAtEnd(t *testing.T, server *httptest.Server) string {
	t.Cleanup(func() {
		server.Close()
		// A later server may get the same port.
		stores.Clear()
		probes.Clear()
		reachedHosts.Clear()
	})
	return server.URL
}

func s3Settings(endpoint string) map[string]string {
	return map[string]string{
		"spark.hadoop.fs.s3a.endpoint":   endpoint,
		"spark.hadoop.fs.s3a.access.key": "tester",
		"fs.s3a.bucket.data.secret.key":  testSecret,
	}
}

func gcsSettings(endpoint string) map[string]string {
	return map[string]string{"fs.gs.storage.root.url": endpoint, "fs.gs.auth.type": "UNAUTHENTICATED"}
}

// expectMessage fails unless err has a phrase and keeps testSecret.
func expectMessage(t *testing.T, err error, phrase string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), phrase) || strings.Contains(err.Error(), testSecret) {
		t.Errorf("got %v, want an error with %q and without the secret", err, phrase)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expect(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got %v, want %v", err, want)
	}
}

func open(t *testing.T, root string, settings map[string]string) *store {
	t.Helper()
	found, _, err := storage.Resolve(t.Context(), root, settings)
	check(t, err)
	s, _ := found.(*store)
	return s
}

func names(entries []storage.Entry) (all []string) {
	for _, entry := range entries {
		name := entry.Name()
		if entry.Folder {
			name += "/"
		}
		all = append(all, name)
	}
	return all
}
