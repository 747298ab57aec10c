package conf

import (
	"bytes"
	"embed"
	"strings"
	"sync"
)

// recordedFiles list the keys that Spark, Delta and the stores' connectors define. recorded/record.py writes them.
//
//go:embed recorded/*.tsv
var recordedFiles embed.FS

// Kind says when Spark lets one of its settings be changed.
type Kind string

// The kinds of settings. A key that Spark does not register has none.
const (
	Session     Kind = "session"     // at any time
	Static      Kind = "static"      // a setting of SQL that is fixed when the application starts
	Application Kind = "application" // a setting outside SQL, which is fixed too
	removed     Kind = "removed"     // Spark rejects any value but the last default
)

// definition is what was recorded of one key.
type definition struct {
	key          string
	kind         Kind
	defaultValue string
	hasDefault   bool
	// standIns are the keys whose value this one takes when it is unset: its old names, and a more general setting.
	standIns []string
}

func readDefinitions(name string) []definition {
	text, _ := recordedFiles.ReadFile("recorded/" + name + ".tsv") // It is embedded.
	definitions := make([]definition, 0, bytes.Count(text, []byte("\n")))
	for line := range strings.Lines(string(text)) {
		columns := strings.SplitN(strings.TrimSuffix(line, "\n"), "\t", 4)
		d := definition{key: columns[0], kind: Kind(columns[1])}
		if columns[2] != "-" {
			d.standIns = strings.Split(columns[2], ",")
		}
		if len(columns) == 4 {
			d.defaultValue, d.hasDefault = columns[3], true
		}
		definitions = append(definitions, d)
	}
	return definitions
}

// dependents maps a key to the settings that it stands in for.
var dependents = sync.OnceValue(func() map[string][]string {
	byStandIn := map[string][]string{}
	for _, d := range settingRegistry().defined {
		for _, standIn := range d.standIns {
			byStandIn[standIn] = append(byStandIn[standIn], d.key)
		}
	}
	return byStandIn
})

// KindOf returns the kind of a setting, or "" if Spark does not register it.
func KindOf(key string) Kind { return settingRegistry().defined[key].kind }

// sparkDefault returns the default of a setting that a session of Spark reports.
func sparkDefault(key string) (string, bool) {
	d := settingRegistry().defined[key]
	if d.kind != Session && d.kind != Static {
		return "", false
	}
	if d.hasDefault || len(d.standIns) == 0 {
		return d.defaultValue, d.hasDefault
	}
	general := settingRegistry().defined[d.standIns[len(d.standIns)-1]]
	return general.defaultValue, general.hasDefault
}
