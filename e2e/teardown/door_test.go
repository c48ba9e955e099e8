//go:build e2e

package teardown

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
)

// door stands between the product and the API server. It takes an EKS token as EKS would, records
// every write, and can be shut in mid-run.
type door struct {
	*httptest.Server
	shut atomic.Bool
	// afterWrite is told of each write that was accepted.
	afterWrite atomic.Pointer[func(line string)]
}

func openDoor(tb testing.TB, j *journal) *door {
	tb.Helper()
	target, err := url.Parse(plane.config.Host)
	must(tb, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.Transport, err = rest.TransportFor(plane.config)
	must(tb, err)
	proxy.FlushInterval, proxy.ErrorLog = -1, slog.NewLogLogger(slog.DiscardHandler, slog.LevelError)
	d := &door{}
	d.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		token := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
		r.Header.Del("Authorization")
		switch {
		case d.shut.Load():
			http.Error(w, "shut", http.StatusBadGateway)
		case token != adminToken && !presigned(token):
			http.Error(w, "Unauthorized", http.StatusUnauthorized)
		case r.Method == http.MethodGet:
			proxy.ServeHTTP(w, r)
		default:
			line, answer := describeWrite(r), httptest.NewRecorder()
			// The line goes in first, since a controller may act on the write before its answer is back.
			accepted := j.attempt(line)
			proxy.ServeHTTP(answer, r)
			if accepted(answer.Code < http.StatusBadRequest); answer.Code < http.StatusBadRequest {
				if hook := d.afterWrite.Load(); hook != nil {
					(*hook)(line)
				}
			}
			w.Header().Set("Content-Type", answer.Header().Get("Content-Type"))
			w.WriteHeader(answer.Code)
			_, _ = answer.Body.WriteTo(w)
		}
	}))
	d.EnableHTTP2, d.Config.ErrorLog = true, proxy.ErrorLog
	d.StartTLS()
	tb.Cleanup(func() {
		d.CloseClientConnections()
		d.Close()
	})
	return d
}

func authorityOf(server *httptest.Server) string {
	return base64.StdEncoding.EncodeToString(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
}

// presigned checks the form of an EKS token. It is never sent anywhere.
func presigned(token string) bool {
	encoded, ok := strings.CutPrefix(token, "k8s-aws-v1.")
	decoded, err := base64.RawURLEncoding.DecodeString(encoded)
	if !ok || err != nil {
		return false
	}
	signed, err := url.Parse(string(decoded))
	if err != nil {
		return false
	}
	query := signed.Query()
	return query.Get("Action") == "GetCallerIdentity" && query.Get("X-Amz-Expires") != "" && query.Get("X-Amz-Signature") != "" &&
		strings.Contains(query.Get("X-Amz-SignedHeaders"), "x-k8s-aws-id")
}

// describeWrite gives the journal's line for a request. A patch's is followed by its body.
func describeWrite(r *http.Request) string {
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	parts := strings.Split(r.URL.Path, "/")[3:]
	if strings.HasPrefix(r.URL.Path, "/apis/") {
		parts = parts[1:]
	}
	if parts[0] == "namespaces" && len(parts) > 3 {
		parts = append([]string{parts[2], parts[1] + "/" + parts[3]}, parts[4:]...)
	}
	address := parts[0] + " " + parts[1]
	var options metav1.DeleteOptions
	_, _, _ = scheme.Codecs.UniversalDeserializer().Decode(body, nil, &options)
	_ = json.Unmarshal(body, &options)
	switch {
	case parts[len(parts)-1] == "eviction":
		return "EVICT " + address
	case r.Method == http.MethodPatch:
		return "PATCH " + address + " " + string(body)
	case options.GracePeriodSeconds != nil:
		return "FORCE " + address
	}
	return r.Method + " " + address
}
