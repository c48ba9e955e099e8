//go:build e2e

package moto

import (
	"encoding/xml"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
)

// hugeBucket is an S3 with one bucket. It stands in for moto's, which copies every version for each page that it lists.
type hugeBucket struct {
	mu       sync.Mutex
	deleted  []bool // by version
	left     int
	process  *os.Process
	peakKiB  int // of the process, once it has deleted the bucket
	refusals int
}

var (
	longKey  = strings.Repeat("k", 500)
	peakLine = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)
)

func (b *hugeBucket) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	b.mu.Lock()
	defer b.mu.Unlock()
	status, reply := b.answer(r)
	w.WriteHeader(status)
	_, _ = w.Write([]byte(reply))
}

func (b *hugeBucket) answer(r *http.Request) (status int, reply string) {
	switch query := r.URL.Query(); {
	case r.URL.Path == "/":
		return http.StatusOK, `<ListAllMyBucketsResult><Buckets><Bucket><Name>huge</Name><CreationDate>2020-01-01T00:00:00Z</CreationDate></Bucket></Buckets></ListAllMyBucketsResult>`
	case query.Has("tagging"):
		return http.StatusOK, `<Tagging><TagSet><Tag><Key>KubernetesCluster</Key><Value>` + gone + `</Value></Tag></TagSet></Tagging>`
	case query.Has("object-lock"):
		return http.StatusNotFound, `<Error><Code>ObjectLockConfigurationNotFoundError</Code></Error>`
	case query.Has("uploads"):
		return http.StatusOK, `<ListMultipartUploadsResult/>`
	case query.Has("versions"):
		after, _ := strconv.Atoi(query.Get("version-id-marker"))
		return http.StatusOK, b.page(after)
	case query.Has("delete"):
		var request struct {
			Versions []int `xml:"Object>VersionId"`
		}
		if err := xml.NewDecoder(r.Body).Decode(&request); err != nil || len(request.Versions) > 1000 {
			return http.StatusBadRequest, `<Error><Code>MalformedXML</Code></Error>`
		}
		for _, version := range request.Versions {
			if !b.deleted[version-1] {
				b.deleted[version-1], b.left = true, b.left-1
			}
		}
		return http.StatusOK, `<DeleteResult/>`
	case b.left > 0:
		b.refusals++
		return http.StatusConflict, `<Error><Code>BucketNotEmpty</Code></Error>`
	}
	b.peakKiB = must(strconv.Atoi(string(peakLine.FindSubmatch(must(os.ReadFile(fmt.Sprintf("/proc/%d/status", b.process.Pid))))[1])))
	return http.StatusNoContent, ""
}

// page lists up to 1,000 versions, of which every tenth is a delete marker.
func (b *hugeBucket) page(after int) string {
	var entries strings.Builder
	last := min(after+1000, len(b.deleted))
	for version := after + 1; version <= last; version++ {
		element := "Version"
		if version%10 == 0 {
			element = "DeleteMarker"
		}
		if !b.deleted[version-1] {
			fmt.Fprintf(&entries, "<%s><Key>%s%d</Key><VersionId>%[3]d</VersionId></%[1]s>", element, longKey, version)
		}
	}
	return fmt.Sprintf("<ListVersionsResult><IsTruncated>%t</IsTruncated><NextKeyMarker>%s%d</NextKeyMarker><NextVersionIdMarker>%[3]d</NextVersionIdMarker>%s</ListVersionsResult>",
		last < len(b.deleted), longKey, last, &entries)
}

func TestABucketIsEmptiedInBoundedMemory(t *testing.T) {
	_, a := newAccount(t)
	peakMiB := func(versions int) int {
		bucket := &hugeBucket{deleted: make([]bool, versions), left: versions}
		s3 := httptest.NewServer(bucket)
		defer s3.Close()
		a.Env = append(a.Env, "AWS_ENDPOINT_URL_S3="+s3.URL)
		a.watch(func(p *os.Process) {
			bucket.mu.Lock()
			defer bucket.mu.Unlock()
			bucket.process = p
		}, 0, "sweep", "--cluster", gone, "--yes", "--delete-data", "bucket")
		bucket.mu.Lock()
		defer bucket.mu.Unlock()
		if bucket.peakKiB == 0 || bucket.refusals > 0 {
			t.Fatalf("%d of %d versions are left, after %d refusals", bucket.left, versions, bucket.refusals)
		}
		t.Logf("%d versions: peak of %d MiB resident", versions, bucket.peakKiB>>10)
		return bucket.peakKiB >> 10
	}
	// To hold the 80,000 more keys alone would take 38 MiB.
	if small, large := peakMiB(20_000), peakMiB(100_000); large > small+20 {
		t.Errorf("the peak grew from %d to %d MiB", small, large)
	}
}
