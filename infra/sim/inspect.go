package sim

import (
	"fmt"
	"reflect"
)

// Get returns a copy of a resource, and whether it exists. One that is being deleted still does.
func (a *Account) Get(id string) (Resource, bool) {
	defer a.enter()()
	r := a.byID[id]
	if r == nil {
		return Resource{}, false
	}
	return r.clone(), r.exists()
}

// Exists tells whether a resource exists. One that is being deleted still does.
func (a *Account) Exists(id string) bool {
	_, exists := a.Get(id)
	return exists
}

// Deleting tells whether a resource's deletion has begun, or ended.
func (a *Account) Deleting(id string) bool {
	defer a.enter()()
	return a.mustHave(id).going
}

// Resources returns a copy of all that exists, in every region, oldest first.
func (a *Account) Resources() []Resource {
	defer a.enter()()
	var all []Resource
	for _, r := range a.records {
		if r.exists() {
			all = append(all, r.clone())
		}
	}
	return all
}

// Users returns the IDs of the existing resources of a kind that name the given one, such as a scaling group's
// instances, an instance's volumes or a VPC's subnets, oldest first.
func (a *Account) Users(id string, kind Kind) []string {
	defer a.enter()()
	return ids(a.mustHave(id).usedBy(kind))
}

// Changes is the difference between two moments of an account.
type Changes struct {
	Created, Deleted []Resource
	Changed          []Change
}

// Change is a resource as it was and as it is.
type Change struct{ Before, After Resource }

// ChangesSince compares the account with an earlier answer of Resources.
func (a *Account) ChangesSince(earlier []Resource) Changes {
	var changes Changes
	known := map[string]bool{}
	for _, before := range earlier {
		known[before.ID] = true
		switch after, exists := a.Get(before.ID); {
		case !exists:
			changes.Deleted = append(changes.Deleted, before)
		case !reflect.DeepEqual(before, after):
			changes.Changed = append(changes.Changed, Change{before, after})
		}
	}
	for _, r := range a.Resources() {
		if !known[r.ID] {
			changes.Created = append(changes.Created, r)
		}
	}
	return changes
}

// BackedUp tells whether a deleted volume's data survives: a snapshot that was taken after its last use had completed
// when its deletion began, and still exists.
func (a *Account) BackedUp(volume string) bool {
	defer a.enter()()
	return a.byID[a.mustHave(volume).backup].exists()
}

// Delete deletes or terminates a resource as a controller or a person would: by AWS's rules and with its delays,
// but with no call in the log. What is already gone is no error.
func (a *Account) Delete(id string) error {
	defer a.enter()()
	return a.mustHave(id).delete()
}

// Erase makes a resource vanish at once, whatever uses it. Its parts follow as they do after Delete.
func (a *Account) Erase(id string) {
	defer a.enter()()
	a.mustHave(id).vanish()
}

// Attach attaches a volume or interface to an instance, or an address to an interface.
func (a *Account) Attach(id, to string) {
	defer a.enter()()
	r := a.mustHave(id)
	before := r.references()
	r.Device = int32(len(a.mustHave(to).usedBy(r.Kind)))
	r.AttachedTo = to
	r.link(before)
	if r.State == available {
		r.State = inUse
	}
	for _, snapshot := range r.usedBy(Snapshot) {
		snapshot.complete = false
	}
}

// Detach undoes Attach.
func (a *Account) Detach(id string) {
	defer a.enter()()
	a.mustHave(id).detach()
}

// Update changes a resource's fields, other than its kind, ID and name. The function must not call the account.
func (a *Account) Update(id string, change func(*Resource)) {
	defer a.enter()()
	r := a.mustHave(id)
	before := r.references()
	change(&r.Resource)
	r.link(before)
}

// Tag adds tags to a resource.
func (a *Account) Tag(id string, tags Tags) {
	a.Update(id, func(r *Resource) { r.Tags = r.Tags.With(tags) })
}

func (a *Account) mustHave(id string) *record {
	r := a.byID[id]
	if r == nil {
		panic(fmt.Sprintf("sim: the account never had %q", id))
	}
	return r
}
