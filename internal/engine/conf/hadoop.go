package conf

import (
	"regexp"
	"strings"
)

// HadoopPrefix marks a setting that Spark hands to Hadoop under the rest of its name.
const HadoopPrefix = "spark.hadoop."

// hadoopName returns the name under which Hadoop sees a setting, unless the setting is Spark's own.
// A session hands Hadoop its settings as they are, so the prefix may be left off.
func hadoopName(key string) (string, bool) {
	if name, ok := strings.CutPrefix(key, HadoopPrefix); ok {
		return name, true
	}
	if strings.HasPrefix(key, "spark.hive.") {
		return strings.TrimPrefix(key, "spark."), true
	}
	return key, !strings.HasPrefix(key, "spark.")
}

const bucketPrefix = "fs.s3a.bucket."

// azureAccount matches the host of an account at the end of a key, such as .sales.dfs.core.windows.net.
var azureAccount = regexp.MustCompile(`\.[a-z0-9]+\.(dfs|blob)\.[a-z0-9.]+\.(net|cn|com|de)$`)

// generalName takes the account off one of Azure's keys, or the bucket out of one of S3's.
func generalName(name string) string {
	if rest, ok := strings.CutPrefix(name, bucketPrefix); ok {
		// A bucket's name may have dots, so it ends where the name of a key begins.
		for ok {
			_, rest, ok = strings.Cut(rest, ".")
			if hadoopRegistry().ruleOf("fs.s3a."+rest) != nil {
				return "fs.s3a." + rest
			}
		}
	}
	if !strings.HasPrefix(name, "fs.azure.") {
		return name
	}
	return azureAccount.ReplaceAllString(name, "")
}

// place is where some files are.
type place struct {
	scheme string
	host   string // the bucket, or Azure's account
	uses   []Use
}

// storeUses has the uses that a path of each scheme makes.
var storeUses = map[string][]Use{
	"file":  {"local"},
	"s3":    {"store", "s3"},
	"s3a":   {"store", "s3"},
	"gs":    {"store", "gcs"},
	"abfs":  {"store", "azure"},
	"abfss": {"store", "azure"},
}

func parsePlace(path string) place {
	if path == "" {
		return place{}
	}
	scheme, rest, found := strings.Cut(path, ":/")
	if !found || strings.Contains(scheme, "/") {
		scheme, rest = "file", ""
	}
	scheme = strings.ToLower(scheme)
	authority, _, _ := strings.Cut(strings.TrimPrefix(rest, "/"), "/")
	host := authority[strings.LastIndexByte(authority, '@')+1:]
	return place{scheme: scheme, host: host, uses: storeUses[scheme]}
}

// IsSchemeless reports whether a path does not name its file system.
func IsSchemeless(path string) bool {
	return parsePlace(path).scheme == "file" && !strings.HasPrefix(strings.ToLower(path), "file:")
}

// HasStore reports whether a path is in a store that vonk has, as one in HDFS is not.
func HasStore(path string) bool { return path == "" || parsePlace(path).uses != nil }

// hasLogStore reports false for a key that names Delta's log store for another scheme.
func (p place) hasLogStore(key string) bool {
	return !matches("spark.delta.logStore.*.impl", key) || key == "spark.delta.logStore."+p.scheme+".impl"
}

// hadoopKeys maps each of Hadoop's names to the setting that gives it its value in this place. A setting for this bucket or
// account wins over a general one, and then a key without Spark's prefix wins over one with it.
func (p place) hadoopKeys(values map[string]string) map[string]string {
	keys, ranks := map[string]string{}, map[string]int{}
	for key := range values {
		name, ok := hadoopName(key)
		if !ok {
			continue
		}
		rank := 1
		if name == key {
			rank++
		}
		if general := p.withoutHost(name); general != name {
			name, rank = general, rank+2
		} else if generalName(name) != name {
			continue // It is for another bucket or account.
		}
		if rank > ranks[name] {
			keys[name], ranks[name] = key, rank
		}
	}
	return keys
}

// withoutHost returns the general name of a key that is given for this bucket or account.
func (p place) withoutHost(name string) string {
	if rest, ok := strings.CutPrefix(name, bucketPrefix+p.host+"."); ok {
		return "fs.s3a." + rest
	}
	if strings.HasPrefix(name, "fs.azure.") {
		return strings.TrimSuffix(name, "."+p.host)
	}
	return name
}
