package launch

import (
	"fmt"
	"io"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var (
	property = regexp.MustCompile(`^((?:[^\\=:\s]|\\.)*)\s*[=:]?\s*(.*)$`)
	escape   = regexp.MustCompile(`\\(u[0-9a-fA-F]{4}|.)`)
	lineEnd  = regexp.MustCompile(`\r\n?|\n`)
)

// readProperties reads a file such as spark-defaults.conf, which is in Java's format.
func readProperties(path string) (map[string]string, error) {
	data, err := os.ReadFile(path)
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	}
	if err != nil {
		return nil, fmt.Errorf("reading the properties file: %w", err)
	}
	return parseProperties(string(data)), nil
}

func parseProperties(text string) map[string]string {
	settings := map[string]string{}
	var entry strings.Builder
	for _, line := range lineEnd.Split(text+"\n", -1) {
		line = strings.TrimLeft(line, " \t\f")
		if entry.Len() == 0 && (line == "" || line[0] == '#' || line[0] == '!') {
			continue
		}
		if backslashes := len(line) - len(strings.TrimRight(line, `\`)); backslashes%2 == 1 {
			entry.WriteString(line[:len(line)-1])
			continue
		}
		match := property.FindStringSubmatch(entry.String() + line)
		settings[unescape(match[1])] = strings.Trim(unescape(match[2]), " \t\f")
		entry.Reset()
	}
	return settings
}

func unescape(text string) string {
	return escape.ReplaceAllStringFunc(text, func(sequence string) string {
		if strings.ContainsAny(sequence[1:2], "utnrf") {
			if char, _, _, err := strconv.UnquoteChar(sequence, 0); err == nil {
				return string(char)
			}
		}
		return sequence[1:]
	})
}

var (
	valueEscapes = []string{`\`, `\\`, "\n", `\n`, "\r", `\r`}
	valueEscaper = strings.NewReplacer(valueEscapes...)
	keyEscapes   = []string{" ", `\ `, "\t", `\t`, "\f", `\f`, "=", `\=`, ":", `\:`, "#", `\#`, "!", `\!`}
	keyEscaper   = strings.NewReplacer(slices.Concat(valueEscapes, keyEscapes)...)
)

// WriteProperties writes settings in the form that --properties-file reads.
func WriteProperties(w io.Writer, settings map[string]string) error {
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		if _, err := fmt.Fprintf(w, "%s=%s\n", keyEscaper.Replace(key), valueEscaper.Replace(settings[key])); err != nil {
			return err
		}
	}
	return nil
}
