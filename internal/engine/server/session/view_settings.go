package session

import (
	"maps"
	"slices"
	"strings"

	"vonk/internal/engine/conf"
)

// ViewSettings returns the settings that a view keeps: the ones that decide what its text
// means, and not how it runs.
func ViewSettings(c conf.Conf) map[string]string {
	settings := c.Values()
	maps.DeleteFunc(settings, func(key, _ string) bool { return !decidesMeaning(key) })
	settings[conf.TimeZone.Key], _ = c.Get(conf.TimeZone.Key)
	return settings
}

// executionPrefixes begin the names of the SQL settings that a view takes from the session that reads it, not the one that made it.
var executionPrefixes = []string{
	"adaptive.", "autoBroadcastJoinThreshold", "catalogImplementation", "csv.", "exchange.", "execution.", "files.", "globalTempDatabase",
	"hive.", "join.", "leafNode", "optimizer.", "parquet.", "redaction.", "shuffle.", "sources.", "view.", "warehouse.",
}

func decidesMeaning(key string) bool {
	rest, ok := strings.CutPrefix(key, "spark.sql.")
	_, obeyed := conf.Lookup(key)
	return ok && obeyed && !slices.ContainsFunc(executionPrefixes, func(prefix string) bool { return strings.HasPrefix(rest, prefix) })
}

// settingsOf returns the settings under which a view is bound.
func settingsOf(settings map[string]string, c conf.Conf) (_ conf.Conf, err error) {
	for key := range c.Values() {
		if decidesMeaning(key) {
			c = c.Without(key)
		}
	}
	for key, value := range settings {
		if !decidesMeaning(key) {
			continue // The view was made when the setting was ignored, and keeps the rows that it had.
		}
		if c, err = c.With(key, value); err != nil {
			return c, err
		}
	}
	return c, nil
}
