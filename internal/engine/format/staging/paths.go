package staging

import (
	"slices"
	"strings"

	"vonk/internal/storage"
)

// foldersAbove returns the folders above some relative paths, each before its parent.
func foldersAbove(paths []string) []string {
	var folders []string
	seen := map[string]bool{}
	for _, path := range paths {
		for strings.Contains(path, "/") {
			path = storage.Parent(path)
			if seen[path] {
				break
			}
			seen[path] = true
			folders = append(folders, path)
		}
	}
	slices.Sort(folders)
	slices.Reverse(folders)
	return folders
}

func joinAll(folder string, paths []string) []string {
	joined := make([]string, len(paths))
	for i, path := range paths {
		joined[i] = storage.Join(folder, path)
	}
	return joined
}
