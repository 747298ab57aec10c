package launch

import (
	"errors"
	"fmt"
	"os"
	"os/user"
	"strings"
	"unicode"
)

// javaProperties returns the system properties that Spark's driver would have: a few of the JVM's own, and those given with -D.
func javaProperties(settings map[string]string) (map[string]string, error) {
	properties := map[string]string{"file.separator": "/", "java.io.tmpdir": "/tmp", "line.separator": "\n"}
	if account, err := user.Current(); err == nil {
		properties["user.name"] = account.Username
		properties["user.home"] = account.HomeDir
	}
	if dir, err := os.Getwd(); err == nil {
		properties["user.dir"] = dir
	}
	// A later source wins.
	sources := []string{
		"JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "SPARK_SUBMIT_OPTS",
		"spark.driver.defaultJavaOptions", "spark.driver.extraJavaOptions", "_JAVA_OPTIONS",
	}
	for _, source := range sources {
		options := os.Getenv(source)
		if strings.HasPrefix(source, "spark.") {
			options = settings[source]
		}
		words, err := SplitWords(options)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", source, err)
		}
		for _, word := range words {
			if property, ok := strings.CutPrefix(word, "-D"); ok {
				name, value, _ := strings.Cut(property, "=")
				properties[name] = value
			}
		}
	}
	return properties, nil
}

// SplitWords splits a command line at spaces, minding quotes and backslashes. Unlike a shell it expands nothing.
func SplitWords(line string) ([]string, error) {
	var words []string
	var word strings.Builder
	var quote rune
	var inWord, escaped bool
	for _, char := range line + " " {
		switch {
		case escaped:
			word.WriteRune(char)
			escaped = false
		case char == '\\' && quote != '\'':
			inWord, escaped = true, true
		case quote != 0 && char == quote:
			quote = 0
		case quote == 0 && (char == '\'' || char == '"'):
			inWord, quote = true, char
		case quote != 0 || !unicode.IsSpace(char):
			word.WriteRune(char)
			inWord = true
		case inWord:
			words = append(words, word.String())
			word.Reset()
			inWord = false
		}
	}
	if inWord {
		return nil, errors.New("a quote is not closed, or a backslash ends the text")
	}
	return words, nil
}
