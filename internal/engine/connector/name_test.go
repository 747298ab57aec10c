package connector

import (
	"testing"

	"vonk/internal/engine/conf"
)

func TestAFormatMayBeNamedByItsClassOrItsOldPackage(t *testing.T) {
	for given, want := range map[string]string{
		"org.apache.spark.sql.execution.datasources.v2.json.JsonDataSourceV2": "json",
		"com.databricks.spark.csv":      "csv",
		"com.databricks.spark.avro":     "avro",
		"com.databricks.spark.redshift": "com.databricks.spark.redshift",
	} {
		if got := Name(given, conf.Conf{}); got != want {
			t.Errorf("%s is %s, want %s", given, got, want)
		}
	}
}
