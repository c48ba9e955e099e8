//go:build linux

package bench

import (
	"bytes"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

func build(b *testing.B) string {
	program := filepath.Join(b.TempDir(), "clustersweep")
	if out, err := exec.Command("make", "-C", "..", "build", "BIN="+program).CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	return program
}

// run times one command, which must succeed and print the words.
func run(b *testing.B, program, endpoint, words string, args ...string) time.Duration {
	cmd := exec.Command(program, args...)
	cmd.Env = environment(program, endpoint)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	began := time.Now()
	out, err := cmd.Output()
	took := time.Since(began)
	if err != nil || !bytes.Contains(out, []byte(words)) {
		b.Fatalf("%v: %v, or no %q\n%s", args, err, words, &stderr)
	}
	measured(b, cmd, took)
	return took
}

func environment(program, endpoint string) []string {
	return []string{
		"AWS_ENDPOINT_URL=" + endpoint, "AWS_REGION=us-east-1", "AWS_EC2_METADATA_DISABLED=true",
		"AWS_ACCESS_KEY_ID=made-up", "AWS_SECRET_ACCESS_KEY=made-up", "HOME=" + filepath.Dir(program),
	}
}

func measured(b *testing.B, cmd *exec.Cmd, took time.Duration) {
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(took.Seconds(), "s")
	b.ReportMetric((cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds(), "cpu-s")
	b.ReportMetric(float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)/1024, "peak-MB")
}

func BenchmarkCommands(b *testing.B) {
	program, name := build(b), clusterName(0)
	saved := filepath.Join(b.TempDir(), "plan.json")
	for _, clusters := range []int{10, 1000} {
		endpoint := account{map[string]int{"us-east-1": clusters}}.serve(b)
		for _, line := range []string{
			"scan", "scan -o json", "scan -o markdown", "scan -o html", "why " + id("vpc", 0, 0), "graph --cluster " + name,
			"sweep --cluster " + name + " --out " + saved, "apply " + saved, "sweep --orphans", "sweep --orphans -o html",
		} {
			b.Run(fmt.Sprintf("%d/%s", clusters*100, strings.ReplaceAll(line, saved, "PLAN")), func(b *testing.B) {
				for b.Loop() {
					run(b, program, endpoint, "k8s", strings.Fields(line)...)
				}
			})
		}
	}
}

// BenchmarkAllRegions compares 17 regions with the largest of them alone. That one has 10,000 resources, and the others 500 each.
func BenchmarkAllRegions(b *testing.B) {
	regions := account{map[string]int{"us-east-1": 100}}
	for i := range 16 {
		regions.clusters[fmt.Sprintf("eu-west-%d", i+1)] = 5
	}
	program, endpoint := build(b), regions.serve(b)
	for b.Loop() {
		alone := run(b, program, endpoint, "us-east-1", "scan")
		b.ReportMetric(run(b, program, endpoint, "eu-west-16", "scan", "--all-regions", "-o", "json").Seconds()/alone.Seconds(), "x-slowest")
	}
}
