package access

import (
	"bufio"
	"context"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"io"
	"net/netip"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"time"
)

// isOwnSocket reports whether this process's user has a TCP socket that is connected from one address to another.
func isOwnSocket(from, to netip.AddrPort) bool {
	switch runtime.GOOS {
	case "linux":
		return procHasSocket(os.Geteuid(), from, to)
	case "darwin":
		return lsofHasSocket("/usr/sbin/lsof", os.Geteuid(), from, to)
	}
	return false
}

// procReadings is how often the kernel's tables are read. A reading can miss a socket while others are being closed.
const procReadings = 3

func procHasSocket(uid int, from, to netip.AddrPort) bool {
	for range procReadings {
		for _, path := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
			table, err := os.Open(path)
			if err != nil {
				continue // A kernel may lack IPv6.
			}
			owner, found := socketOwner(table, from, to)
			_ = table.Close() // It was only read.
			if found {
				return owner == uid
			}
		}
	}
	return false
}

// The columns of /proc/net/tcp, as the kernel's Documentation/networking/proc_net_tcp.rst gives them.
const (
	localColumn  = 1
	remoteColumn = 2
	uidColumn    = 7
	inodeColumn  = 9
)

// socketOwner looks for a socket in a table in the format of /proc/net/tcp.
func socketOwner(table io.Reader, from, to netip.AddrPort) (uid int, found bool) {
	for lines := bufio.NewScanner(table); lines.Scan(); {
		columns := strings.Fields(lines.Text())
		// A socket that its process has closed has no inode, and may be listed as root's, whoever made it.
		if len(columns) <= inodeColumn || columns[inodeColumn] == "0" {
			continue
		}
		if procAddress(columns[localColumn]) == from && procAddress(columns[remoteColumn]) == to {
			uid, err := strconv.Atoi(columns[uidColumn])
			return uid, err == nil
		}
	}
	return 0, false
}

// procAddress reads "0100007F:1F90", in which the address is 32-bit words in the machine's byte order.
// For any other text it returns an invalid address.
func procAddress(text string) netip.AddrPort {
	hostText, portText, _ := strings.Cut(text, ":")
	host, hostErr := hex.DecodeString(hostText)
	port, portErr := strconv.ParseUint(portText, 16, 16)
	if hostErr != nil || portErr != nil {
		return netip.AddrPort{}
	}
	for word := host; len(word) >= 4; word = word[4:] {
		binary.NativeEndian.PutUint32(word, binary.BigEndian.Uint32(word))
	}
	addr, _ := netip.AddrFromSlice(host)
	return unmapped(netip.AddrPortFrom(addr, uint16(port)))
}

const lsofTimeout = 10 * time.Second

// lsofHasSocket serves macOS, whose own table of sockets has a layout that Apple does not publish.
func lsofHasSocket(lsof string, uid int, from, to netip.AddrPort) bool {
	ctx, cancel := context.WithTimeout(context.Background(), lsofTimeout)
	defer cancel()
	// It prints "n127.0.0.1:50000->127.0.0.1:15002" for each of the user's sockets on the port, and fails if there is none.
	listing, _ := exec.CommandContext(ctx, lsof, "-nPbw", "-Fn", "-a", "-u", strconv.Itoa(uid), fmt.Sprint("-iTCP:", from.Port())).Output()
	for _, line := range strings.Fields(string(listing)) {
		localText, remoteText, _ := strings.Cut(strings.TrimPrefix(line, "n"), "->")
		local, localErr := netip.ParseAddrPort(localText)
		remote, remoteErr := netip.ParseAddrPort(remoteText)
		if localErr == nil && remoteErr == nil && unmapped(local) == from && unmapped(remote) == to {
			return true
		}
	}
	return false
}
