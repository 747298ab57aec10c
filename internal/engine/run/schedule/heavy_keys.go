package schedule

import (
	"fmt"
	"slices"
	"strings"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/data/types"
	"vonk/internal/engine/data/vector"
	"vonk/internal/engine/plan"
	"vonk/internal/engine/run/exec"
	"vonk/internal/engine/run/physical"
	"vonk/internal/eventlog"
	"vonk/internal/lists"
)

// The commonest keys of an exchange are values from the user's rows, so the log names them only where they explain skew:
// when one key is hot, or when a task of the stage that reads the exchange turns out to get far more than the others.
// The thresholds are those from which the doctor reports skew.

var logHeavyKeys = conf.Declare("spark.vonk.eventLog.heavyKeys", "true", conf.Bool,
	"The event log names the commonest keys of a shuffle that is skewed. They are values from your data.")

const (
	minKeyShare  = 0.05 // of the rows, for a key to be named
	maxKeyLength = 200  // in characters, so that a long value does not swell the log

	// A task is an outlier if it reads this many times the median, and a key if it has this many times the rows of another.
	skewFactor = 3
	// A hot key would hold up a stage on more cores, even if it does not here.
	hotKeyShare = 0.3
	hotKeyRows  = 100_000
	// A task that reads less than both of these holds up nothing.
	skewedTaskRows  = 1000
	skewedTaskBytes = 64 << 10
)

// reportHeavyKeys logs the heavy keys of a finished exchange, or keeps them until its readers have run.
func (x *execution) reportHeavyKeys(ex *physical.Exchange) {
	if !x.log.isOn() || !logHeavyKeys.In(x.Env.Conf) {
		return
	}
	heavy := ex.HeavyKeys(minKeyShare)
	if len(heavy.Shares) == 0 || areEven(heavy.Shares) {
		return
	}

	event := &eventlog.HeavyKeys{
		Execution: x.id,
		Stage:     ex.StageID,
		Rows:      heavy.Rows,
		Source:    ex.Source(),
		Columns:   lists.Map(heavy.Keys, keyName),
	}
	for row, share := range heavy.Shares {
		event.Keys = append(event.Keys, eventlog.HeavyKey{Value: x.keyText(event.Columns, heavy.Values, row), Fraction: share})
	}
	if heavy.Shares[0] >= hotKeyShare && heavy.Rows >= hotKeyRows {
		x.log.write(event)
	} else {
		x.unloggedKeys.Store(ex.StageID, event)
	}
}

func keyName(key plan.Expr) string {
	if col, ok := key.(*plan.Column); ok {
		return col.Name
	}
	return key.String()
}

// areEven reports whether a few keys, heaviest first, divide the rows about equally among them.
func areEven(shares []float64) bool {
	var total float64
	for _, share := range shares {
		total += share
	}
	haveAllRows := total > 1-minKeyShare
	return len(shares) > 1 && haveAllRows && shares[0] < skewFactor*shares[len(shares)-1]
}

var escapeQuotes = strings.NewReplacer(`\`, `\\`, "'", `\'`)

// keyText formats one key as SQL.
func (x *execution) keyText(columns []string, values *vector.Batch, row int) string {
	var texts []string
	for i, col := range values.Cols {
		text := fmt.Sprintf("%.*s", maxKeyLength, &plan.Literal{Type: col.Type, Value: col.Value(row)})
		switch {
		case col.IsNull(row):
			text = "NULL"
		case x.log.isSecret(columns[i], text):
			text = "'" + eventlog.Redacted + "'"
		case col.Type.Kind == types.KindString:
			text = "'" + escapeQuotes.Replace(text) + "'"
		case col.Type.IsDatetime():
			text = "'" + text + "'" // Without quotes, 2026-01-31 is a subtraction.
		}
		texts = append(texts, text)
	}
	if len(texts) == 1 {
		return texts[0]
	}
	return "(" + strings.Join(texts, ", ") + ")"
}

// fetched is what each task of a stage read from exchanges.
type fetched struct{ rows, bytes []int64 }

func (s *stage) noteFetched(r *exec.Record) {
	if len(s.Parents) == 0 || !s.x.log.isOn() {
		return
	}
	s.x.mu.Lock()
	defer s.x.mu.Unlock()
	s.fetched.rows = append(s.fetched.rows, r.FetchedRows)
	s.fetched.bytes = append(s.fetched.bytes, r.FetchedBytes)
}

// logKeysIfSkewed is called when a stage's tasks have ended.
func (s *stage) logKeysIfSkewed() {
	if !hasOutlier(s.fetched.rows, skewedTaskRows) && !hasOutlier(s.fetched.bytes, skewedTaskBytes) {
		return
	}
	for _, parent := range s.Parents {
		if event, kept := s.x.unloggedKeys.LoadAndDelete(parent.StageID); kept {
			s.x.log.write(event.(*eventlog.HeavyKeys))
		}
	}
}

// hasOutlier reports whether the largest value is above a minimum and far above the median. It sorts the values.
func hasOutlier(values []int64, minimum int64) bool {
	if len(values) < 2 {
		return false
	}
	slices.Sort(values)
	largest, median := values[len(values)-1], values[(len(values)-1)/2]
	return largest > minimum && largest > skewFactor*median
}
