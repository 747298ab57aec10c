package variant

import (
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"vonk/internal/engine/data/calendar"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/sparkerr"
)

func randomJSON(r *rand.Rand, depth int) any {
	text := func() string { return strings.Repeat([]string{"a", "é", "\"\n", "😀"}[r.IntN(4)], r.IntN(70)) }
	switch kind, size := r.IntN(4+2*min(depth, 1)), []int{0, 2, 5, 300}[r.IntN(2+min(depth, 2))]; kind {
	case 0:
		return []any{nil, true, false}[r.IntN(3)]
	case 1:
		return float64(r.Int64N(1<<r.IntN(53)) * int64(1-2*r.IntN(2)))
	case 2:
		return r.NormFloat64()
	case 3:
		return text()
	case 4:
		array := make([]any, size)
		for i := range array {
			array[i] = randomJSON(r, depth-1)
		}
		return array
	default:
		object := map[string]any{}
		for range size {
			object[text()] = randomJSON(r, depth-1)
		}
		return object
	}
}

func parsed(t *testing.T, b *Builder, document any) Value {
	text, err := json.Marshal(document)
	if err != nil {
		t.Fatal(err)
	}
	out := vector.New(nil, types.Variant, 1)
	if err := b.AppendParsed(out, string(text)); err != nil {
		t.Fatal(err)
	}
	return At(out, 0)
}

func TestJSONSurvivesParsingAndCopying(t *testing.T) {
	r, b := rand.New(rand.NewPCG(1, 2)), &Builder{}
	for range 300 {
		want, out := randomJSON(r, 2), vector.New(nil, types.Variant, 1)
		if err := b.AppendCopy(out, parsed(t, b, want)); err != nil {
			t.Fatal(err)
		}
		var got any
		text := At(out, 0).AppendJSON(nil, calendar.UTC)
		if err := json.Unmarshal(text, &got); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%v became %s (%v)", want, text, err)
		}
	}
}

func TestTheBytesInThePackageComment(t *testing.T) {
	out := vector.New(nil, types.Variant, 1)
	if err := new(Builder).AppendParsed(out, `{"b":7,"a":"x"}`); err != nil {
		t.Fatal(err)
	}
	want := Value{metadata: "\x01\x02\x00\x01\x02ba", data: "\x02\x02\x01\x00\x02\x00\x04\x0c\x07\x05x"}
	if got := At(out, 0); got != want {
		t.Errorf("got % x and % x", got.metadata, got.data)
	}
}

func TestDamagedBytesAreTheUsersError(t *testing.T) {
	r, refused := rand.New(rand.NewPCG(3, 4)), 0
	damage := func(s string) string {
		data := []byte(s)
		data[r.IntN(len(data))] = byte(r.Uint32())
		return string(data)
	}
	for range 3000 {
		v := parsed(t, &Builder{}, []any{randomJSON(r, 1)})
		v.data, v.metadata = damage(v.data), damage(v.metadata)
		err := func() (err error) {
			defer sparkerr.Recover(&err)
			if err := new(Builder).AppendCopy(vector.New(nil, types.Variant, 1), v); err != nil {
				return err
			}
			v.AppendJSON(nil, calendar.UTC)
			return nil
		}()
		if err != nil {
			refused++
			if sparkerr.Condition(err) == "INTERNAL_ERROR" {
				t.Fatalf("%q, %q: %v", v.data, v.metadata, err)
			}
		}
	}
	if refused == 0 {
		t.Error("no damage was noticed")
	}
}
