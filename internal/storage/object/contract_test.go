package object

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"vonk/internal/storage"
)

// contract checks what storage.Store promises.
func contract(t *testing.T, s *store) {
	s.pageSize = 3
	s.partSize = 5 << 20 // the least that S3 takes
	tests := map[string]func(*testing.T, *store, string){
		"folders":    testFolders,
		"emptied":    testEmptiedFolders,
		"names":      testNames,
		"large":      testLarge,
		"replaced":   testReplaced,
		"once":       testPutIfAbsent,
		"claims":     testClaims,
		"conditions": testConditions,
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) { test(t, s, s.root+"/"+name) })
	}
}

func testFolders(t *testing.T, s *store, folder string) {
	ctx := t.Context()
	_, err := s.Stat(ctx, folder)
	expect(t, err, fs.ErrNotExist)
	for _, name := range []string{"a", "b/1", "b/c/2", "b-1", "bb", "d/3", "e", "f"} {
		check(t, storage.WriteFile(ctx, s, folder+"/"+name, []byte(name)))
	}
	for prefix, want := range map[string][]string{"": {"a", "b/", "b-1", "bb", "d/", "e", "f"}, "b": {"b/", "b-1", "bb"}, "x": nil} {
		if got := names(must(s.List(ctx, folder, prefix))); !slices.Equal(got, want) {
			t.Errorf("prefix %q: got %q, want %q", prefix, got, want)
		}
	}
	if !must(s.Stat(ctx, folder+"/b")).Folder {
		t.Error("b is not a folder")
	}
	if file := must(s.Stat(ctx, folder+"/b-1")); file.Folder || file.Size != 3 || file.Modified.IsZero() {
		t.Errorf("b-1 is %+v", file)
	}

	check(t, s.Rename(ctx, folder+"/a", folder+"/e"))
	expect(t, s.Rename(ctx, folder+"/a", folder+"/e"), fs.ErrNotExist)
	check(t, errors.Join(s.Delete(ctx, folder+"/b"), s.Delete(ctx, folder+"/f"), s.Delete(ctx, folder+"/never")))
	_, err = s.Stat(ctx, folder+"/b")
	expect(t, err, fs.ErrNotExist)
	// SeaweedFS lists an empty folder for a while.
	left := slices.DeleteFunc(names(must(s.List(ctx, folder, ""))), func(name string) bool { return name == "b/" })
	if !slices.Equal(left, []string{"b-1", "bb", "d/", "e"}) {
		t.Errorf("left: %q", left)
	}
	if got := must(fs.ReadFile(storage.FS(ctx, s, folder), "e")); string(got) != "a" {
		t.Errorf("e holds %q", got)
	}
}

// Every commit leaves such folders behind, and their names sort before those of the data.
func testEmptiedFolders(t *testing.T, s *store, folder string) {
	ctx := t.Context()
	for _, name := range []string{".1/a/x", ".2/a/x", ".3/a/x", ".4/a/x", "kept/x"} {
		check(t, storage.WriteFile(ctx, s, folder+"/"+name, []byte(name)))
		if name[0] == '.' {
			check(t, s.Delete(ctx, folder+"/"+name))
		}
	}
	if !must(s.Stat(ctx, folder)).Folder {
		t.Error("it is not a folder")
	}
	check(t, s.Delete(ctx, folder))
	_, err := s.Stat(ctx, folder+"/kept/x")
	expect(t, err, fs.ErrNotExist)
}

func testNames(t *testing.T, s *store, folder string) {
	for _, name := range []string{"day=2024-01-01 10%3A00", "a+b&c", "é?#;,'(x)*~", "empty"} {
		path := folder + "/" + name + "/" + name
		content := bytes.TrimPrefix([]byte(name), []byte("empty"))
		check(t, storage.WriteFile(t.Context(), s, path+".draft", content))
		check(t, s.Rename(t.Context(), path+".draft", path))
		entries := must(s.List(t.Context(), storage.Parent(path), ""))
		if len(entries) != 1 || entries[0].Path != path || !bytes.Equal(must(storage.ReadFile(t.Context(), s, path)), content) {
			t.Errorf("%s: got %+v", name, entries)
		}
	}
}

func testLarge(t *testing.T, s *store, path string) {
	content := make([]byte, 2*s.partSize+12345)
	_, _ = rand.NewChaCha8([32]byte{}).Read(content)
	check(t, storage.WriteFile(t.Context(), s, path+".draft", content))
	check(t, s.Rename(t.Context(), path+".draft", path))

	file := must(s.Open(t.Context(), path))
	r := rand.New(rand.NewPCG(1, 1))
	for _, length := range []int{len(content), 8, 70000, 8, 3 << 20, 1, minWindow - 1, 500} {
		offset := r.IntN(len(content) - length + 1)
		got := make([]byte, length)
		must(file.ReadAt(got, int64(offset)))
		if !bytes.Equal(got, content[offset:offset+length]) {
			t.Errorf("%d bytes at %d differ", length, offset)
		}
	}
	if n, err := file.ReadAt(make([]byte, 9), int64(len(content)-4)); n != 4 || !errors.Is(err, io.EOF) {
		t.Errorf("at the end: %d, %v", n, err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	w := must(s.Create(ctx, path))
	must(w.Write(content[1:]))
	cancel()
	if w.Close() == nil || must(s.Stat(t.Context(), path)).Size != int64(len(content)) {
		t.Error("a cancelled write took effect")
	}
}

func testReplaced(t *testing.T, s *store, path string) {
	check(t, storage.WriteFile(t.Context(), s, path, []byte("old")))
	file := must(s.Open(t.Context(), path))
	check(t, storage.WriteFile(t.Context(), s, path, []byte("newer")))
	got := make([]byte, 3)
	if _, err := file.ReadAt(got, 0); err == nil && string(got) != "old" {
		t.Errorf("read %q", got)
	}
}

func testPutIfAbsent(t *testing.T, s *store, path string) {
	check(t, s.PutIfAbsent(t.Context(), path, []byte("first")))
	for i := range 3 {
		expect(t, s.PutIfAbsent(t.Context(), path, fmt.Append(nil, "late", i)), fs.ErrExist)
	}
	if got := must(storage.ReadFile(t.Context(), s, path)); string(got) != "first" {
		t.Errorf("it holds %q", got)
	}
}

func testClaims(t *testing.T, s *store, folder string) {
	ctx := t.Context()
	release := must(s.Claim(ctx, folder))
	_, err := s.Claim(ctx, folder)
	expect(t, err, storage.ErrClaimed)
	release()

	// One that stalls loses its claim, and leaves alone that of its successor.
	stalled := *s
	stalled.lease = time.Hour
	releaseStalled := must(stalled.Claim(ctx, folder))
	defer must(storage.AwaitClaim(ctx, s, folder))()
	releaseStalled()
	_, err = stalled.Claim(ctx, folder)
	expect(t, err, storage.ErrClaimed)
}

func testConditions(t *testing.T, s *store, folder string) {
	ctx := t.Context()
	path := folder + "/file"
	first := must(s.Put(ctx, path, []byte("first"), storage.Absent))
	second := must(s.Put(ctx, path, []byte("second"), first))
	for _, stale := range []string{storage.Absent, first} {
		_, err := s.Put(ctx, path, []byte("late"), stale)
		expect(t, err, storage.ErrChanged)
	}
	expect(t, s.Remove(ctx, storage.Entry{Path: path, Version: first}), storage.ErrChanged)
	check(t, s.Remove(ctx, storage.Entry{Path: folder, Folder: true}))
	listed := must(s.List(ctx, folder, ""))
	if len(listed) != 1 || listed[0].Version != second {
		t.Fatalf("got %+v, want the version %s", listed, second)
	}
	check(t, errors.Join(s.Remove(ctx, listed[0]), s.Remove(ctx, listed[0])))
	_, err := s.Put(ctx, path, []byte("late"), second)
	expect(t, err, storage.ErrChanged)
}
