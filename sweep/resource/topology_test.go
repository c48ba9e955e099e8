package resource

import "testing"

func TestAnEmptyAliasIsNobodysParent(t *testing.T) {
	kind := &Kind{Class: ClusterPart}
	topology := Connect([]*Resource{{ID: "no-arn", Aliases: []ID{""}, Kind: kind}, {ID: "bystander", Kind: kind, Members: []ID{""}}})
	for _, n := range topology.Nodes {
		if n.Owner != nil || n.Network != nil || len(n.In)+len(n.Out) > 0 {
			t.Errorf("%s is tied to something: %+v", n.ID, n)
		}
	}
}
