package kinds_test

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/clustersweep/clustersweep/infra/aws/kinds"
)

// otherActions are the IAM actions that are not named after their operations.
var otherActions = map[string]string{
	"ListBuckets": "ListAllMyBuckets", "ListObjectVersions": "ListBucketVersions", "ListMultipartUploads": "ListBucketMultipartUploads",
	"GetObjectLockConfiguration": "GetBucketObjectLockConfiguration", "DeleteObjects": "DeleteObjectVersion", "DeleteBucketTagging": "PutBucketTagging",
}

// A call that no kind declares would be denied under the generated policy.
func TestEveryCallIsDeclared(t *testing.T) {
	var declared []string
	for _, k := range kinds.All {
		declared = slices.Concat(declared, k.Reads, k.Deletes)
		if k.Tagger != nil {
			declared = append(declared, k.Tagger.Actions...)
		}
	}
	prefixes := map[string]string{"elb": "elasticloadbalancing", "elbv2": "elasticloadbalancing", "efs": "elasticfilesystem", "eventbridge": "events", "cloudwatchlogs": "logs"}
	input, calls := regexp.MustCompile(`&(\w+)\.(\w+)Input\{`), 0
	files, _ := filepath.Glob("*.go")
	for _, file := range slices.DeleteFunc(files, func(name string) bool { return strings.HasSuffix(name, "_test.go") }) {
		source, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range input.FindAllStringSubmatch(string(source), -1) {
			calls++
			if action := cmp.Or(prefixes[match[1]], match[1]) + ":" + cmp.Or(otherActions[match[2]], match[2]); !slices.Contains(declared, action) {
				t.Errorf("%s calls %s, which no kind declares", file, action)
			}
		}
	}
	if calls < len(kinds.All) {
		t.Errorf("only %d calls were found", calls)
	}
}
