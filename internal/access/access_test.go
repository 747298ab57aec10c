package access

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"os"
	"os/exec"
	"strings"
	"testing"
)

func listen(t *testing.T, address string) Listener {
	listener, err := net.ListenTCP("tcp", net.TCPAddrFromAddrPort(netip.MustParseAddrPort(address)))
	if err != nil {
		t.Skipf("this machine lacks %s: %v", address, err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	return Listener{listener}
}

func connect(t *testing.T, listener Listener) (client, server net.Conn) {
	client, err := new(net.Dialer).DialContext(t.Context(), "tcp", listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	if server, err = listener.Accept(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = client.Close(), server.Close() })
	return client, server
}

func TestTheOwnerIsKnownByTheSocket(t *testing.T) {
	for _, address := range []string{"127.0.0.1:0", "[::1]:0"} {
		t.Run(address, func(t *testing.T) {
			listener, policy := listen(t, address), Policy{AdmitsOwner: true}
			client, server := connect(t, listener)
			if !policy.AcceptsPeer(server.RemoteAddr()) {
				t.Error("the owner was refused")
			}
			if (Policy{}).AcceptsPeer(server.RemoteAddr()) || policy.AcceptsPeer(client.LocalAddr()) {
				t.Error("admitted against the policy, or without proof")
			}
			gone, server := connect(t, listener)
			_ = gone.Close()
			if policy.AcceptsPeer(server.RemoteAddr()) {
				t.Error("a closed socket was taken for the owner's")
			}
		})
	}
}

func TestLsof(t *testing.T) {
	lsof, err := exec.LookPath("lsof")
	if err != nil {
		t.Skip(err)
	}
	for _, address := range []string{"127.0.0.1:0", "[::1]:0"} {
		t.Run(address, func(t *testing.T) {
			client, _ := connect(t, listen(t, address))
			from := addrPort(client.LocalAddr())
			to := addrPort(client.RemoteAddr())
			uid := os.Geteuid()
			if !lsofHasSocket(lsof, uid, from, to) || lsofHasSocket(lsof, uid+1, from, to) {
				t.Error("the socket is not this user's alone")
			}
			_ = client.Close()
			if lsofHasSocket(lsof, uid, from, to) {
				t.Error("the server's end was taken for the client's")
			}
		})
	}
}

func TestSocketOwner(t *testing.T) {
	const row = "0: %s:C350 %[1]s:3A9A 01 00000000:00000000 00:00000000 00000000 %d 0 %d 1\n"
	from := netip.MustParseAddrPort("127.0.0.1:50000")
	to := netip.MustParseAddrPort("127.0.0.1:15002")
	closed := fmt.Sprintf(row, "0100007F", 0, 0)
	mapped := fmt.Sprintf(row, "0000000000000000FFFF00000100007F", 1001, 77)
	if uid, found := socketOwner(strings.NewReader("sl local_address\n"+closed+mapped), from, to); uid != 1001 || !found {
		t.Errorf("got %d, %v", uid, found)
	}
	if _, found := socketOwner(strings.NewReader(mapped), to, from); found {
		t.Error("found the reverse of a socket")
	}
}

func TestPages(t *testing.T) {
	serve := func(policy Policy) string {
		listener := listen(t, "127.0.0.1:0")
		server := policy.HTTPServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, r.URL.Path) }))
		go func() { _ = server.Serve(listener) }()
		t.Cleanup(func() { _ = server.Close() })
		return "http://" + listener.Addr().String()
	}
	owners := serve(Policy{Tokens: []string{"T"}, AdmitsOwner: true})
	strict := serve(Policy{Tokens: []string{"", "T"}})
	type headers = map[string]string
	for _, c := range []struct {
		url     string
		headers headers
		want    string
	}{
		{owners + "/a", nil, "200 /a"},
		{owners + "/token=stale/a", nil, "200 /a"},
		{owners + "/a", headers{"Host": "localhost:1"}, "200 /a"},
		{owners + "/a", headers{"Host": "[::1]"}, "200 /a"},
		{owners + "/a", headers{"Host": "rebound.example"}, "403"},
		{owners + "/a", headers{"Host": "localhost.example"}, "403"},
		{owners + "/a", headers{"Host": "127.0.0.1.example:4040"}, "403"},
		{owners + "/token=T/a", headers{"Host": "proxy.example"}, "200 /a"},
		{owners + "/a", headers{"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "script"}, "403"},
		{owners + "/a", headers{"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "iframe"}, "403"},
		{owners + "/a", headers{"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, "200 /a"},
		{strict + "/a", nil, "401"},
		{strict + "/token=/a", nil, "401"},
		{strict + "/token=U/a", nil, "401"},
		{strict + "/token=T", nil, "200 /"},
		{WithToken(strict, "T") + "a", nil, "200 /a"},
		{strict + "/a", headers{"Authorization": "Bearer T"}, "200 /a"},
		{strict + "/a", headers{"Authorization": "Bearer "}, "401"},
		{strings.Replace(strict, "//", "//anyone:T@", 1) + "/a", nil, "200 /a"},
	} {
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, c.url, nil)
		for name, value := range c.headers {
			request.Header.Set(name, value)
		}
		request.Host = c.headers["Host"]
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(response.Body)
		_ = response.Body.Close()
		if got := fmt.Sprintf("%d %s", response.StatusCode, body); !strings.HasPrefix(got, c.want) {
			t.Errorf("%s %v: got %s, want %s", c.url, c.headers, got, c.want)
		}
	}
}
