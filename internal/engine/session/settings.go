package session

import (
	"slices"
	"strings"

	"vonk/internal/engine/catalog"
	"vonk/internal/engine/conf"
	"vonk/internal/engine/sparkerr"
)

// DefaultFormat is the format of a read, write or table that names none.
var DefaultFormat = conf.Declare("spark.sql.sources.default", "parquet", conf.Text, "The format of a read, write or table that names none.")

// staticKeys are fixed when the application starts.
var staticKeys = []string{
	catalog.Warehouse.Key, globalDatabase.Key, Memory.Key,
	"spark.sql.catalogImplementation", "spark.sql.extensions", "spark.sql.queryExecutionListeners",
}

// applicationKeys are Spark's own settings, outside SQL, that people try to change too late.
var applicationKeys = []string{
	Master.Key, localDir.Key, logDir.Key, logEnabled.Key, "spark.default.parallelism", "spark.serializer", "spark.jars", "spark.jars.packages",
	"spark.driver.cores", "spark.driver.memory", "spark.executor.cores", "spark.executor.instances", "spark.executor.memory",
}

// IsModifiable reports whether a key is a setting that a running session obeys when it changes.
func IsModifiable(key string) bool {
	_, declared := conf.Lookup(key)
	return declared && checkModifiable(key) == nil && (strings.HasPrefix(key, "spark.sql.") || strings.HasPrefix(key, "spark.vonk."))
}

func checkModifiable(key string) error {
	condition := "CANNOT_MODIFY_CONFIG"
	if slices.Contains(staticKeys, key) {
		condition = "CANNOT_MODIFY_STATIC_CONFIG"
	} else if !slices.Contains(applicationKeys, key) {
		return nil
	}
	return sparkerr.Analysis.New(condition, "%s is fixed when the application starts. Give it to the session's builder, or with --conf.", key)
}

// Conf returns the present settings.
func (s *Session) Conf() conf.Conf {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.conf
}

// Set changes a setting, as SET does.
func (s *Session) Set(key, value string) error {
	if err := checkModifiable(key); err != nil {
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
	if err := checkModifiable(key); err != nil {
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
