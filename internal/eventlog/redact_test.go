package eventlog

import (
	"strings"
	"testing"
)

func TestRedactText(t *testing.T) {
	for text, want := range map[string]string{
		`OPTIONS ('fs.s3a.secret.key' 'a\'b', fs.s3a.endpoint = "host")`: `OPTIONS ('fs.s3a.secret.key' X, fs.s3a.endpoint = "host")`,
		`SET spark.hadoop.fs.azure.account.key.a.net=YQ==; SELECT 1`:     `SET spark.hadoop.fs.azure.account.key.a.net=X; SELECT 1`,
		"FROM csv.`s3a://id:a/b@bucket/x?sig=c%2F&se=1`":                 "FROM csv.`s3a://X@bucket/x?sig=X&se=1`",
		"SELECT token FROM csv.`abfss://c@a.net/x` WHERE secret = 'a'":   "SELECT token FROM csv.`abfss://c@a.net/x` WHERE secret = 'a'",
	} {
		if got := strings.ReplaceAll(RedactText(text), Redacted, "X"); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
