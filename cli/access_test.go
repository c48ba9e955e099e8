package cli

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/clustersweep/clustersweep/infra/aws"
)

// refusing answers every call with an error.
func refusing(t *testing.T, code string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusForbidden)
		_, _ = fmt.Fprintf(w, "<ErrorResponse><Error><Code>%s</Code><Message>no</Message></Error></ErrorResponse>", code)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestTroubleWithAccessEndsInOnePlainLine(t *testing.T) {
	closed := httptest.NewServer(nil)
	closed.Close()
	for name, c := range map[string]struct {
		endpoint, unset, want string
		flags                 []string
	}{
		"no credentials":  {endpoint: closed.URL, unset: "AWS_ACCESS_KEY_ID", want: "no AWS credentials were found; set AWS_PROFILE"},
		"no region":       {endpoint: closed.URL, unset: "AWS_REGION", want: "no region is set; pass --region"},
		"unknown profile": {endpoint: closed.URL, flags: []string{"--profile", "typo"}, want: "typo"},
		"unreachable":     {endpoint: closed.URL, want: "AWS cannot be reached (dial tcp 127.0.0.1"},
		"expired token":   {endpoint: refusing(t, "ExpiredToken"), want: "the credentials have expired; sign in again"},
		"wrong key":       {endpoint: refusing(t, "InvalidClientTokenId"), want: "AWS does not accept the credentials"},
		"role denied": {
			endpoint: refusing(t, "AccessDenied"), flags: []string{"--role-arn", "arn:aws:iam::123456789012:role/x"},
			want: "sts:AssumeRole: access is denied; check the role's ARN and its trust policy",
		},
	} {
		t.Run(name, func(t *testing.T) {
			for _, pair := range os.Environ() {
				if key, _, _ := strings.Cut(pair, "="); strings.HasPrefix(key, "AWS_") {
					t.Setenv(key, "")
				}
			}
			absent := filepath.Join(t.TempDir(), "absent")
			for key, value := range map[string]string{
				"AWS_ENDPOINT_URL": c.endpoint, "AWS_REGION": "us-east-1", "AWS_ACCESS_KEY_ID": "made-up", "AWS_SECRET_ACCESS_KEY": "made-up",
				"AWS_EC2_METADATA_DISABLED": "true", "AWS_CONFIG_FILE": absent, "AWS_SHARED_CREDENTIALS_FILE": absent,
			} {
				if key != c.unset {
					t.Setenv(key, value)
				}
			}
			var stdout, stderr strings.Builder
			status := Env{nil, &stdout, &stderr, aws.Load}.Run(t.Context(), append([]string{"sweep", "--cluster", dead, "--yes"}, c.flags...))
			if got := stderr.String(); status != 1 || stdout.Len() > 0 || strings.Count(got, "\n") != 1 || !strings.Contains(got, c.want) {
				t.Errorf("exit %d, stdout %q, stderr %q; want 1 and one line with %q", status, stdout.String(), got, c.want)
			}
		})
	}
}
