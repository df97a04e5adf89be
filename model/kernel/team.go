package kernel

import (
	"sync"
	"sync/atomic"
)

// Team runs the tasks of a step on several threads. Work is split into tasks
// without regard to the number of threads, so that number changes no bit.
type Team struct{ threads int }

// NewTeam returns a team of this many threads, the caller's included. It needs no closing.
func NewTeam(threads int) *Team { return &Team{threads: max(threads, 1)} }

// Threads returns the size of the team.
func (t *Team) Threads() int { return t.threads }

// Run calls do for each task from 0 up to tasks, and waits for all of them.
// thread is below Threads and picks scratch memory. Calls to Run must not overlap.
func (t *Team) Run(tasks int, do func(task, thread int)) {
	var next atomic.Int64
	work := func(thread int) {
		for task := int(next.Add(1)) - 1; task < tasks; task = int(next.Add(1)) - 1 {
			do(task, thread)
		}
	}
	var helpers sync.WaitGroup
	for thread := 1; thread < min(t.threads, tasks); thread++ {
		helpers.Go(func() { work(thread) })
	}
	work(0)
	helpers.Wait()
}
