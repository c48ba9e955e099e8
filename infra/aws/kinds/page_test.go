package kinds_test

import (
	"bytes"
	"flag"
	"os"
	"strings"
	"testing"
	"text/template"

	"github.com/clustersweep/clustersweep/infra/aws"
	"github.com/clustersweep/clustersweep/infra/aws/kinds"
)

var update = flag.Bool("update", false, "rewrite docs/kinds.md")

const pagePath = "../../../docs/kinds.md"

func code(words []string) string {
	return strings.Join(aws.Map(words, func(word string) string { return "`" + word + "`" }), ", ")
}

func TestThePageOfKindsIsCurrent(t *testing.T) {
	page := template.Must(template.New("kinds.md.tmpl").Funcs(template.FuncMap{"code": code}).ParseFiles("testdata/kinds.md.tmpl"))
	var want bytes.Buffer
	if err := page.Execute(&want, struct {
		Kinds                          []*aws.Kind
		Common, Backup, Restore, Stack []string
	}{kinds.All, aws.CommonReads, aws.BackupWrites, aws.RestoreWrites, kinds.StackActions}); err != nil {
		t.Fatal(err)
	}
	if *update {
		if err := os.WriteFile(pagePath, want.Bytes(), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if have, err := os.ReadFile(pagePath); err != nil || !bytes.Equal(have, want.Bytes()) {
		t.Errorf("docs/kinds.md is stale (%v); run `go test ./infra/aws/kinds -run Page -update`", err)
	}
}
