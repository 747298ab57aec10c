package session

import (
	"slices"
	"strings"

	"vonk/internal/engine/conf"
	"vonk/internal/engine/server/application"
	"vonk/internal/engine/sparkerr"
)

// clusterKeys are harmless here, but people expect them to have an effect. So, as on Spark, setting one too late is an error.
var clusterKeys = []string{
	"spark.driver.cores", "spark.driver.memory", "spark.executor.cores", "spark.executor.instances", "spark.executor.memory",
	"spark.jars", "spark.jars.packages", "spark.serializer", "spark.sql.queryExecutionListeners",
}

var rejectsCoreSettings = conf.Declare("spark.sql.legacy.setCommandRejectsSparkCoreConfs", "true", conf.Bool,
	"SET and conf.set reject a cluster's settings, such as spark.executor.memory, which come too late to have an effect.")

// readByEachQuery are fixed at the start on Spark, and not here.
var readByEachQuery = []string{"spark.checkpoint.dir", "spark.driver.maxResultSize"}

// isFixed reports whether a key is one that only the start of an application or of a session may set.
func isFixed(key string) bool {
	switch kind := conf.KindOf(key); {
	case slices.Contains(application.StartKeys, key) || slices.Contains(clusterKeys, key):
		return true
	case kind == conf.Static || kind == conf.Application:
		return conf.ClassOf(key) != conf.Harmless && !slices.Contains(readByEachQuery, key)
	}
	return false
}

// ComesTooLate reports whether the engine obeys a key only when the application starts, and not for each session.
func ComesTooLate(key string) bool {
	return isFixed(key) && conf.ClassOf(key) != conf.Harmless && !strings.HasPrefix(key, "spark.sql.")
}

// IsModifiable reports whether a key is a setting that a running session may change.
func IsModifiable(key string) bool {
	_, declared := conf.Lookup(key)
	return conf.KindOf(key) == conf.Session || (declared && strings.HasPrefix(key, "spark.vonk.") && !isFixed(key))
}

func (s *Session) checkModifiable(key string) error {
	if !isFixed(key) || (conf.ClassOf(key) == conf.Harmless && !rejectsCoreSettings.In(s.Conf())) {
		return nil
	}
	condition := "CANNOT_MODIFY_CONFIG"
	if conf.KindOf(key) == conf.Static || key == application.Memory.Key {
		condition = "CANNOT_MODIFY_STATIC_CONFIG"
	}
	return sparkerr.Analysis.New(condition,
		"Cannot modify the value of %s: it is fixed when the application starts. Set it in the session's builder, or with --conf.", key)
}

// Conf returns the current settings.
func (s *Session) Conf() conf.Conf {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.conf
}

// Set changes a setting, as SET does.
func (s *Session) Set(key, value string) error {
	if err := s.checkModifiable(key); err != nil {
		return err
	}
	return s.Configure(key, value)
}

// Configure is Set for a session's builder, which may choose static settings too.
func (s *Session) Configure(key, value string) (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.conf, err = s.conf.With(key, value)
	return err
}

// Unset gives a setting its default.
func (s *Session) Unset(key string) error {
	if err := s.checkModifiable(key); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.conf = s.conf.Without(key)
	return nil
}

// Reset gives a setting the value that the application started with.
func (s *Session) Reset(key string) error {
	if value, ok := s.Settings.Values()[key]; ok {
		return s.Set(key, value)
	}
	return s.Unset(key)
}

// ResetAll resets every setting that may change.
func (s *Session) ResetAll() {
	for _, c := range []conf.Conf{s.Conf(), s.Settings} {
		for key := range c.Values() {
			_ = s.Reset(key) // It fails only for those that must stay.
		}
	}
}
