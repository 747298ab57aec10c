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

func parsed(t *testing.T, b *Builder, document any) value {
	text, err := json.Marshal(document)
	if err != nil {
		t.Fatal(err)
	}
	out := vector.New(nil, types.Variant, 1)
	if err := b.AppendParsed(out, string(text)); err != nil {
		t.Fatal(err)
	}
	return valueAt(out, 0)
}

func TestJSONSurvivesParsingAndCopying(t *testing.T) {
	r, b := rand.New(rand.NewPCG(1, 2)), &Builder{}
	for range 300 {
		want, out := randomJSON(r, 2), vector.New(nil, types.Variant, 1)
		b.copy(parsed(t, b, want))
		if err := b.finish(out); err != nil {
			t.Fatal(err)
		}
		var got any
		text := valueAt(out, 0).appendJSON(nil, calendar.UTC)
		if err := json.Unmarshal(text, &got); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%v became %s (%v)", want, text, err)
		}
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
			v.schema()
			v.appendJSON(nil, calendar.UTC)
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
