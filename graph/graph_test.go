package graph

import (
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func TestANodeStartsWhenItsOwnPrerequisitesEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var g Graph[string]
		g.Require("quick", "after quick")
		g.Require("quick", "after both")
		g.Require("slow", "after both")
		takes := map[string]time.Duration{"quick": time.Second, "slow": time.Minute}
		var started sync.Map
		begin := time.Now()
		g.Run(func(n string) bool {
			started.Store(n, time.Since(begin))
			time.Sleep(takes[n])
			return true
		})
		for n, want := range map[string]time.Duration{"slow": 0, "after quick": time.Second, "after both": time.Minute} {
			if got, _ := started.Load(n); got != want {
				t.Errorf("%s started at %v, want %v", n, got, want)
			}
		}
	})
}

func TestAFailureSkipsOnlyWhatWaitsForIt(t *testing.T) {
	var g Graph[string]
	g.Require("bad", "child")
	g.Require("child", "grandchild")
	g.Require("good", "other")
	if got := g.Run(func(n string) bool { return n != "bad" }); !slices.Equal(got, []string{"child", "grandchild"}) {
		t.Errorf("skipped %v", got)
	}
}

func TestBreakCyclesGivesUpOnlyPreferencesOnACycle(t *testing.T) {
	var g Graph[string]
	g.Require("a", "b")
	g.Require("b", "c")
	g.Prefer("c", "a")
	g.Prefer("c", "d")
	g.Require("x", "y")
	g.Require("y", "x")
	g.BreakCycles()
	if a, d := g.Before("a"), g.Before("d"); len(a) != 0 || !slices.Equal(d, []string{"c"}) {
		t.Errorf("a waits for %v, d for %v", a, d)
	}
	if got := g.Run(func(string) bool { return true }); !slices.Equal(got, []string{"x", "y"}) {
		t.Errorf("skipped %v", got)
	}
}
