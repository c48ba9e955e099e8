package policy

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/clustersweep/clustersweep/sweep/resource"
	"github.com/clustersweep/clustersweep/sweep/textfile"
)

const (
	// Version is the newest format of policy file that this release reads.
	Version = 1
	// MaxSize is the size in bytes above which a policy file is refused.
	MaxSize = 256 << 10
)

// File is a policy file.
type File struct {
	// Version may be left out, and is then 1.
	Version int `yaml:"version" json:"version,omitempty"`
	Rules   `yaml:",inline"`
}

// Read reads a policy file over the defaults. Whatever it does not understand is an error with its line,
// since a rule that is passed over could be the one that protects production.
func Read(from io.Reader, kinds []*resource.Kind) (Rules, error) {
	data, err := textfile.Read(from, MaxSize)
	if err != nil {
		return Rules{}, err
	}
	if i := bytes.IndexRune(data, utf8.RuneError); i >= 0 { // A tag that was misread would protect nothing.
		return Rules{}, fmt.Errorf("line %d: this is not UTF-8; save the file as UTF-8", textfile.Line(data, i))
	}
	settings, err := parse(data)
	if err != nil {
		return Rules{}, err
	}
	file := File{Version: Version, Rules: Default()}
	for _, s := range settings {
		if err := s.store(&file); err != nil {
			return Rules{}, err
		}
		if file.Version != Version {
			return Rules{}, fmt.Errorf("line %d: format version %d; this release reads version %d, so upgrade clustersweep", s.key.Line, file.Version, Version)
		}
		if wrong, ok := errors.AsType[*ValueError](file.Check(kinds)); ok {
			return Rules{}, fmt.Errorf("line %d: %w", s.lineOf(wrong.Value), wrong)
		}
	}
	return file.Rules, nil
}

type setting struct{ key, value *yaml.Node }

// parse returns the file's settings, the version first.
func parse(data []byte) ([]setting, error) {
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	var document, second yaml.Node
	if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
		return nil, errors.New("the file holds no settings; write `version: 1` if the defaults are meant")
	} else if err != nil {
		return nil, errors.New("not valid YAML: " + strings.TrimPrefix(err.Error(), "yaml: "))
	}
	if err := decoder.Decode(&second); !errors.Is(err, io.EOF) {
		return nil, errors.New("more follows the first YAML document; a policy is one document")
	}
	root := document.Content[0]
	if root.Kind != yaml.MappingNode {
		return nil, fmt.Errorf("line %d: want `key: value` settings", root.Line)
	}
	var settings []setting
	seen := map[string]bool{}
	for pair := range slices.Chunk(root.Content, 2) {
		s := setting{pair[0], pair[1]}
		if seen[s.key.Value] {
			return nil, fmt.Errorf("line %d: %q is set twice", s.key.Line, s.key.Value)
		}
		seen[s.key.Value] = true
		if s.key.Value == "version" {
			settings = slices.Insert(settings, 0, s)
		} else {
			settings = append(settings, s)
		}
	}
	return settings, nil
}

func (s setting) store(file *File) error {
	var keys []string
	for _, field := range reflect.VisibleFields(reflect.TypeFor[File]()) {
		if field.Anonymous {
			continue
		}
		key := field.Tag.Get("yaml")
		keys = append(keys, key)
		if key != s.key.Value {
			continue
		}
		// A file that was cut short most often ends at a key or a dash.
		for _, n := range append([]*yaml.Node{s.value}, s.value.Content...) {
			if n.ShortTag() == "!!null" {
				return fmt.Errorf("line %d: %s lacks a value; is the file cut short?", n.Line, key)
			}
		}
		err := s.value.Decode(reflect.ValueOf(file).Elem().FieldByIndex(field.Index).Addr().Interface())
		if _, mistyped := errors.AsType[*yaml.TypeError](err); mistyped || s.value.ShortTag() == "!!float" {
			err = errors.New("want " + map[reflect.Kind]string{
				reflect.Slice: "a list of texts, such as [a, b]", reflect.Int: "a whole number",
				reflect.Int64: "a duration such as 72h", reflect.String: "one word",
			}[field.Type.Kind()])
		}
		if err != nil {
			return fmt.Errorf("line %d: %s: %w", s.value.Line, key, err)
		}
		return nil
	}
	return fmt.Errorf("line %d: unknown key %q; the keys are %s", s.key.Line, s.key.Value, strings.Join(keys, ", "))
}

func (s setting) lineOf(value string) int {
	for _, item := range s.value.Content {
		if item.Value == value {
			return item.Line
		}
	}
	return s.value.Line
}
