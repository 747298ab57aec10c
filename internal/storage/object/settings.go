package object

import "strings"

// settings holds the keys that begin with "fs.", which is left off, or with "google.cloud.".
type settings map[string]string

// storeSettings picks them out of a session's settings. A key without "spark.hadoop." wins over the same key with it.
func storeSettings(session map[string]string) settings {
	own := settings{}
	for _, prefix := range []string{"spark.hadoop.", ""} {
		for key, value := range session {
			name, ok := strings.CutPrefix(key, prefix)
			if ok && (strings.HasPrefix(name, "fs.") || strings.HasPrefix(name, "google.cloud.")) {
				own[strings.TrimPrefix(name, "fs.")] = value
			}
		}
	}
	return own
}

// first returns the value of the first of the keys that has one.
func (s settings) first(keys ...string) string {
	for _, key := range keys {
		if value := strings.TrimSpace(s[key]); value != "" {
			return value
		}
	}
	return ""
}

// lookup returns the value of a connector's setting, such as "endpoint", for one bucket.
type lookup func(key string) string

// forS3 prefers fs.s3a.bucket.NAME.KEY to fs.s3a.KEY.
func (s settings) forS3(bucket string) lookup {
	return func(key string) string { return s.first("s3a.bucket."+bucket+"."+key, "s3a."+key) }
}

// forAzure prefers fs.azure.KEY.HOST to fs.azure.KEY.
func (s settings) forAzure(host string) lookup {
	return func(key string) string { return s.first("azure."+key+"."+host, "azure."+key) }
}

func isTrue(value string) bool { return strings.EqualFold(value, "true") }

// withScheme completes an endpoint that is only a host.
func withScheme(endpoint, scheme string) string {
	endpoint = strings.TrimRight(endpoint, "/")
	if strings.Contains(endpoint, "://") {
		return endpoint
	}
	return scheme + "://" + endpoint
}
