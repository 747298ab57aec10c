package parquet

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"vonk/internal/engine/data/types"
	"vonk/internal/engine/format/files"
	"vonk/internal/engine/sparkerr"
	"vonk/internal/engine/table"
)

// foreign makes one of our files look like another writer's, so that our own checksums do not count.
func foreign(data []byte) []byte {
	return bytes.Replace(data, []byte("vonk version"), []byte("else version"), 1)
}

func withCRCFile(t *testing.T, file *files.File, data []byte) {
	var sums files.Checksummer
	must(sums.Write(data))
	if err := os.WriteFile(files.ChecksumPath(file.Path), sums.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
}

// rewritten returns a file of ours with a changed footer, as another writer's.
func rewritten(data []byte, change func(*footer)) []byte {
	start := len(data) - 8 - int(binary.LittleEndian.Uint32(data[len(data)-8:]))
	meta := must(parseFooter(data[start : len(data)-8]))
	change(meta)
	encoded := foreign(meta.encode())
	out := append(bytes.Clone(data[:start]), encoded...)
	return append(binary.LittleEndian.AppendUint32(out, uint32(len(encoded))), magic...)
}

// damageable returns a file with many pages, dictionaries, lists and a page index.
func damageable(t testing.TB, codec string) []byte {
	rows := make([][]any, 4200)
	for i := range rows {
		var list any
		if i%700 < 3 {
			list = []any{int32(i), nil}
		}
		rows[i] = []any{int64(i / 50), fmt.Sprint("k", i/300), list}
	}
	format := formatOf("compression", codec, "parquet.page.row.count.limit", "1024")
	return encode(t, format, schemaOf("id bigint, kind string, list array<int>"), rows)
}

// answers describes what several kinds of scan find: each is empty if that scan fails.
func answers(t *testing.T, file *files.File) (found [4]string) {
	format := formatOf()
	schema, err := format.Infer(t.Context(), []*files.File{file})
	if err != nil {
		return found
	}
	within := []table.Filter{
		{Op: table.GreaterThan, Path: []string{"id"}, Type: types.Long, Values: []any{int64(44)}},
		{Op: table.LessThan, Path: []string{"id"}, Type: types.Long, Values: []any{int64(48)}},
	}
	for i, s := range []struct {
		read  files.Read
		every int // of the rows, those that are wanted
	}{
		{files.Read{Schema: schema}, 7},
		{files.Read{Schema: types.Struct()}, 100},
		{files.Read{Schema: schema}, 3150},
		{files.Read{Schema: schema, Filters: within}, 25},
	} {
		s.read.Stored = schema
		total := 0
		rows, err := scan(format, whole(file), &s.read, 1024, func(n int) []int32 {
			chosen := []int32{}
			for row := (s.every - total%s.every) % s.every; row < n; row += s.every {
				chosen = append(chosen, int32(row))
			}
			total += n
			return chosen
		})
		if sparkerr.Condition(err) == "INTERNAL_ERROR" {
			t.Fatal(err)
		}
		if err == nil {
			found[i] = fmt.Sprint(schema, total, rows)
		}
	}
	return found
}

// Whichever bit of a file is wrong, a scan gives the same rows or an error: in our files by themselves,
// and in those that Spark wrote with the help of their .crc files.
func TestAWrongBitNeverChangesRows(t *testing.T) {
	rounds := 400 // Every bit takes a minute.
	if os.Getenv("VONK_EVERY_BIT") != "" {
		rounds = math.MaxInt
	}
	for _, name := range []string{"none", "snappy", "foreign"} {
		good := damageable(t, strings.Replace(name, "foreign", "none", 1))
		file := save(t, good)
		if name == "foreign" {
			good = foreign(good)
			withCRCFile(t, file, good)
		}
		want := answers(t, file)
		if slices.Contains(want[:], "") {
			t.Fatalf("%s: the file cannot be read", name)
		}
		bits := rand.New(rand.NewPCG(1, 2)).Perm(8 * len(good))
		for _, bit := range bits[:min(rounds, len(bits))] {
			data := bytes.Clone(good)
			data[bit/8] ^= 1 << (bit % 8)
			if err := os.WriteFile(file.Path, data, 0o600); err != nil {
				t.Fatal(err)
			}
			for i, got := range answers(t, file) {
				if got != "" && got != want[i] {
					t.Errorf("%s: bit %d of byte %d of %d changes the rows of scan %d", name, bit%8, bit/8, len(good), i)
				}
			}
		}
	}
}

func TestAFooterThatContradictsItself(t *testing.T) {
	good := damageable(t, "none")
	for want, change := range map[string]func(*footer){
		"4200 values for 4000 rows": func(f *footer) { f.groups[0].rows = 4000 },
		"4201 values for 4200 rows": func(f *footer) { f.groups[0].chunks[1].values++ },
		"both lie at":               func(f *footer) { f.groups[0].chunks[0].size++ },
		"outside":                   func(f *footer) { f.groups[0].chunks[2].size += 1 << 20 },
		"longer than the footer":    func(f *footer) { f.groups[0].chunks[0].size -= 40 },
		"more values":               func(f *footer) { f.groups[0].chunks[2].values-- },
	} {
		_, err := readAll(formatOf(), save(t, rewritten(good, change)), schemaOf("id bigint, list array<int>"))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	// The file's total is the first number of 4200, and the schema has the first name.
	edits := map[string][2]string{"states 4201 rows": {"\x16\xd0\x41\x19", "\x16\xd2\x41\x19"}, "has a different name": {"kind", "kine"}}
	for want, edit := range edits {
		data := bytes.Replace(foreign(good), []byte(edit[0]), []byte(edit[1]), 1)
		if _, err := readAll(formatOf(), save(t, data), types.Struct()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// A scan that passes a page by its header, and stops before the end of the chunk, still notices a wrong count.
func TestWrongCountOfASkippedPage(t *testing.T) {
	data := bytes.Replace(damageable(t, "none"), []byte("\x1c\x15\x80\x10"), []byte("\x1c\x15\x80\x08"), 1)
	for name, change := range map[string]func(*footer){
		"with an offset index": func(*footer) {},
		"without":              func(f *footer) { f.groups[0].chunks[0].offsetIndex = extent{} },
	} {
		schema, batch := schemaOf("id bigint"), 0
		file := save(t, rewritten(data, change))
		rows, err := scan(formatOf(), whole(file), &files.Read{Stored: schema, Schema: schema}, 1024, func(int) []int32 {
			batch++
			if batch == 2 {
				return []int32{0}
			}
			return []int32{}
		})
		if err == nil {
			t.Errorf("%s: got %v", name, rows)
		}
	}
}

func TestAnotherWritersWrongChecksum(t *testing.T) {
	schema := schemaOf("s string")
	data := encode(t, formatOf("compression", "none", "parquet.enable.dictionary", "false"), schema, [][]any{{"old"}})
	file := save(t, foreign(bytes.Replace(data, []byte("old"), []byte("new"), 1)))
	if _, err := readAll(formatOf(), file, schema); err == nil || !strings.Contains(err.Error(), VerifyChecksums) {
		t.Errorf("got %v", err)
	}
	if rows := must(readAll(formatOf(VerifyChecksums, "false"), file, schema)); rows[0][0] != "new" {
		t.Errorf("got %v", rows)
	}
}

// Some tools add a key to a footer and keep all the others, our checksum among them.
func TestAFooterThatAnotherToolRewrote(t *testing.T) {
	data := rewritten(damageable(t, "none"), func(f *footer) { f.values["owner"] = "sales" })
	data = bytes.Replace(data, []byte("else version"), []byte("vonk version"), 1)
	if got := answers(t, save(t, data)); got != answers(t, save(t, damageable(t, "none"))) {
		t.Errorf("got %.100q", got)
	}
}
