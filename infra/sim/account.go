// Package sim is an AWS account in memory, behind the real SDK clients: EC2, both balancer APIs, Auto Scaling and EKS,
// with their dependency rules, error codes and delays. Other services answer that they hold nothing.
//
// It opens no socket and starts no goroutine. What is due happens when the account is next looked at, so it runs
// as well on the clock of testing/synctest as on the real one.
package sim

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"sort"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// AccountID is the number of every simulated account.
const AccountID = "123456789012"

// Options set how an account behaves. The zero value has AWS's delays, instant calls and no rate limits.
type Options struct {
	Seed       uint64        // decides IDs, the spread of delays, and which calls meet a fault
	Speed      float64       // divides every delay; 0 means 1
	Latency    time.Duration // what each call takes, whatever the speed
	RateLimits bool          // throttle with AWS's token buckets
}

// Account is a simulated AWS account. Its methods, and those of its regions, are safe for concurrent use.
type Account struct {
	options Options

	mu      sync.Mutex
	random  *rand.Rand
	now     time.Time
	events  []event // by time
	regions map[string]*Region
	byID    map[string]*record
	records []*record // by age, deleted ones included
	faults  Faults
	hook    func(Call)
	buckets map[string]*rate.Limiter
	calls   []Call
}

type event struct {
	at     time.Time
	happen func()
}

// New returns an account with no regions: Region enables them.
func New(options Options) *Account {
	options.Speed = cmp.Or(options.Speed, 1)
	return &Account{
		options: options,
		random:  rand.New(rand.NewPCG(options.Seed, 0)),
		regions: map[string]*Region{},
		byID:    map[string]*record{},
		buckets: map[string]*rate.Limiter{},
	}
}

// Region returns the named region, and enables it if need be.
func (a *Account) Region(name string) *Region {
	defer a.enter()()
	if a.regions[name] == nil {
		a.regions[name] = &Region{
			account: a, name: name,
			byKind: map[Kind][]*record{}, byName: map[kindAndName]*record{},
		}
	}
	return a.regions[name]
}

// Settle lets all that is under way finish at once, such as deletions and snapshots.
func (a *Account) Settle() {
	defer a.enter()()
	for len(a.events) > 0 {
		a.advance(a.events[0].at)
	}
}

// enter locks the account and brings it up to date. It returns the function that unlocks it.
func (a *Account) enter() (leave func()) {
	a.mu.Lock()
	a.advance(time.Now())
	return a.mu.Unlock
}

func (a *Account) advance(until time.Time) {
	for len(a.events) > 0 && !a.events[0].at.After(until) {
		next := a.events[0]
		a.events = a.events[1:]
		a.now = next.at // What an event sets off is timed from the event, however late it is noticed.
		next.happen()
	}
	a.now = until
}

// after makes something happen once a delay, give or take a tenth, has passed.
func (a *Account) after(delay time.Duration, happen func()) {
	at := a.now.Add(a.scaled(time.Duration(float64(delay) * (0.9 + 0.2*a.random.Float64()))))
	i := sort.Search(len(a.events), func(i int) bool { return a.events[i].at.After(at) })
	a.events = slices.Insert(a.events, i, event{at, happen})
}

func (a *Account) scaled(delay time.Duration) time.Duration {
	return time.Duration(float64(delay) / a.options.Speed)
}

func (a *Account) chance(probability float64) bool {
	return probability > 0 && a.random.Float64() < probability
}
