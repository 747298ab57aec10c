package option

import "maps"

// Merge returns a new map with the options of both. Where both have a name, in any letter case, the override wins.
func (m Map) Merge(override Map) Map {
	merged := Map{}
	for key, value := range m {
		if !override.Has(key) {
			merged[key] = value
		}
	}
	maps.Copy(merged, override)
	return merged
}
