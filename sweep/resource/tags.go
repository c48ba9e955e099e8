package resource

import (
	"encoding/json"
	"slices"
	"strings"
)

// Our own tags. Their keys and values are a stored format: later releases must read them.
const (
	OwnTagPrefix = "clustersweep/"
	KeepTag      = OwnTagPrefix + "keep"        // any value
	MarkTag      = OwnTagPrefix + "marked-at"   // RFC 3339: when the grace period began
	InUseTag     = OwnTagPrefix + "seen-in-use" // RFC 3339: when it was first seen in foreign use
)

// Tag is one key and its value.
type Tag struct{ Key, Value string }

func (t Tag) String() string { return t.Key + "=" + t.Value }

// Tags are a resource's tags, in order of key.
type Tags []Tag

// Sorted puts the tags in order, and returns them.
func (tags Tags) Sorted() Tags {
	slices.SortFunc(tags, func(a, b Tag) int { return strings.Compare(a.Key, b.Key) })
	return tags
}

// Lookup returns a key's value, and whether the key is there.
func (tags Tags) Lookup(key string) (string, bool) {
	for _, t := range tags {
		if t.Key == key {
			return t.Value, true
		}
	}
	return "", false
}

// Get returns a key's value, or "".
func (tags Tags) Get(key string) string {
	value, _ := tags.Lookup(key)
	return value
}

// Has reports whether the key is there, with any value.
func (tags Tags) Has(key string) bool {
	_, ok := tags.Lookup(key)
	return ok
}

// MaxTags is how many tags AWS lets users put on a resource.
const MaxTags = 50

// HasRoomFor reports whether a tag with the key can be set.
func (tags Tags) HasRoomFor(key string) bool {
	others := 0
	for _, t := range tags {
		if t.Key != key && !strings.HasPrefix(t.Key, "aws:") {
			others++
		}
	}
	return others < MaxTags
}

// HasPrefix reports whether any key begins with one of the prefixes.
func (tags Tags) HasPrefix(prefixes ...string) bool {
	for _, t := range tags { // Nested closures would allocate, and this runs for every claim.
		for _, prefix := range prefixes {
			if strings.HasPrefix(t.Key, prefix) {
				return true
			}
		}
	}
	return false
}

// Keys returns the keys.
func (tags Tags) Keys() []string {
	keys := make([]string, len(tags))
	for i, t := range tags {
		keys[i] = t.Key
	}
	return keys
}

// Map returns the tags in the shape that JSON and some AWS services want.
func (tags Tags) Map() map[string]string {
	pairs := make(map[string]string, len(tags))
	for _, t := range tags {
		pairs[t.Key] = t.Value
	}
	return pairs
}

// TagsFromMap is the reverse of Map.
func TagsFromMap(pairs map[string]string) Tags {
	var tags Tags
	for key, value := range pairs {
		tags = append(tags, Tag{key, value})
	}
	return tags.Sorted()
}

// MarshalJSON writes the tags as one object.
func (tags Tags) MarshalJSON() ([]byte, error) { return json.Marshal(tags.Map()) }

// UnmarshalJSON reads what MarshalJSON wrote.
func (tags *Tags) UnmarshalJSON(data []byte) error {
	var pairs map[string]string
	err := json.Unmarshal(data, &pairs)
	*tags = TagsFromMap(pairs)
	return err
}
