//go:build linux

package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/twinvec/twinvec/internal/sample"
	"github.com/twinvec/twinvec/internal/testenv"
	"github.com/twinvec/twinvec/internal/testenv/cloud"
)

// TestFlinkRunnerOnPrism tests twinvec's side of --runner flink, and none of Flink.
func TestFlinkRunnerOnPrism(t *testing.T) {
	initBeam()
	testJobServer(t, cloud.JobServer(t), os.Getpid())
}

func TestFlink(t *testing.T) {
	if os.Getenv("TWINVEC_FLINK") == "" {
		t.Skip("needs TWINVEC_FLINK=1, since it fetches Beam's Flink job server from Maven Central")
	}
	testenv.Program(t, "java")
	script := exec.Command(filepath.Join(testenv.Root(t), "runners", "flink-job-server.sh"))
	log, err := os.Create(filepath.Join(t.ArtifactDir(), "flink.log"))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = log.Close() }()
	script.Stderr = log
	lines := serve(t, script, script.StdoutPipe)
	if !lines.Scan() {
		t.Fatalf("the job server did not start:\n%s", readFile(t, log.Name()))
	}
	java, _ := exec.Command(testenv.Program(t, "pgrep"), "-P", strconv.Itoa(script.Process.Pid), "-x", "java").Output()
	pid, err := strconv.Atoi(strings.TrimSpace(string(java)))
	if err != nil {
		t.Fatal(err)
	}
	testJobServer(t, lines.Text(), pid)
}

func testJobServer(t *testing.T, endpoint string, serverPid int) {
	pool := startPool(t)
	flink := []string{"--runner", "flink", "--endpoint", endpoint, "--parallelism", "2", "--worker-pool", pool.address}

	t.Run("a round whose worker is killed counts once", func(t *testing.T) {
		cloud.RepeatIfStalled(t, func() bool {
			s := newSite(t, t.TempDir())
			driver, ended := begin(t, s.train("m", flink...))
			pool.freezeInRound(t, s.path("m.work"), ended)
			t.Run("all ports are on loopback", func(t *testing.T) {
				testenv.ListensOnLoopbackOnly(t, serverPid)
				testenv.ListensOnLoopbackOnly(t, pool.pid)
			})
			started, killed := pool.started.Load(), time.Now()
			pool.signal(syscall.SIGKILL)
			for ; pool.started.Load() == started && len(ended) == 0; time.Sleep(10 * time.Millisecond) {
				if onPrism := serverPid == os.Getpid(); onPrism && time.Since(killed) > cloud.StallAfter {
					_ = driver.Signal(os.Interrupt)
					<-ended
					return true
				}
			}
			got := (<-ended).ok(t)
			if strings.Count(got.stderr, "submitted again") != 1 || !strings.Contains(got.stderr, "epoch 5:") {
				t.Errorf("want one repeated job, and progress:\n%s", got.stderr)
			}
			s.wantSameAsDirect(flink...)
			return false
		})
	})

	t.Run("Ctrl-C cancels the job and the same command resumes", func(t *testing.T) {
		s := newSite(t, t.TempDir())
		before := cloud.JobStates(t, endpoint)
		driver, ended := begin(t, s.train("m", flink...))
		pool.freezeInRound(t, s.path("m.work"), ended)
		_ = driver.Signal(os.Interrupt)
		got := <-ended
		pool.signal(syscall.SIGCONT)
		if got.exit != exitInterrupted {
			t.Errorf("exit status %d\n%s", got.exit, got.stderr)
		}
		eventually(t, "the job is cancelled", func() bool {
			for id, state := range cloud.JobStates(t, endpoint) {
				if before[id] == "" && state == "CANCELLED" {
					return true
				}
			}
			return false
		})
		eventually(t, "its workers end", func() bool { return pool.signal(0) == 0 })
		if resumed := run(t, s.train("m", flink...)...).ok(t); !strings.Contains(resumed.stderr, "resuming") {
			t.Errorf("want a resumed run:\n%s", resumed.stderr)
		}
		s.wantSameAsDirect()
	})

	t.Run("a worker's failure is one line", func(t *testing.T) {
		s := newSite(t, t.TempDir())
		s.write(sample.German, "Nur eine Zeile.\n")
		got := run(t, s.train("m", flink...)...)
		got.fails(t, sample.German, "3200")
		if want := run(t, s.train("m")...); got.stderr != want.stderr {
			t.Errorf("got\n%swant the same as from the direct runner:\n%s", got.stderr, want.stderr)
		}
	})
}

// serve starts a process that lasts as long as the test, and returns the lines of one of its outputs.
func serve(t *testing.T, cmd *exec.Cmd, pipe func() (io.ReadCloser, error)) *bufio.Scanner {
	t.Helper()
	output, err := pipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		_ = cmd.Wait()
	})
	return bufio.NewScanner(output)
}

// begin starts twinvec, and sends its outcome when it ends.
func begin(t *testing.T, args []string) (*os.Process, <-chan outcome) {
	t.Helper()
	var stdout, stderr strings.Builder
	cmd, ended := command(t, args...), make(chan outcome, 1)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		_ = cmd.Wait()
		ended <- outcome{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
	}()
	return cmd.Process, ended
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(5 * time.Minute); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// workerPool is a running "twinvec worker", and the workers that its log says are alive.
type workerPool struct {
	address string
	pid     int
	workers sync.Map
	started atomic.Int32
}

func startPool(t *testing.T) *workerPool {
	t.Helper()
	cmd := command(t, "worker", "--port", "0")
	lines := serve(t, cmd, cmd.StderrPipe)
	lines.Scan()
	p := &workerPool{address: strings.TrimPrefix(lines.Text(), "listening on "), pid: cmd.Process.Pid}
	t.Cleanup(func() { p.signal(syscall.SIGKILL) }) // a frozen worker cannot see its pool end
	go func() {
		for lines.Scan() {
			var pid int
			var event string
			if _, _ = fmt.Sscanf(lines.Text(), "process %d %s", &pid, &event); event == "started" {
				process, _ := os.FindProcess(pid)
				p.workers.Store(pid, process)
				p.started.Add(1)
			} else {
				p.workers.Delete(pid)
			}
		}
	}()
	return p
}

// signal signals the workers, and counts them.
func (p *workerPool) signal(signal syscall.Signal) (workers int) {
	for _, process := range p.workers.Range {
		_ = process.(*os.Process).Signal(signal)
		workers++
	}
	return workers
}

// freezeInRound stops the workers when a shard has written its changes for a round that is not yet committed.
func (p *workerPool) freezeInRound(t *testing.T, work string, ended <-chan outcome) {
	t.Helper()
	const firstRound = 8 // the steps before it may belong to the model's start
	inRound := func() bool {
		changes, _ := filepath.Glob(filepath.Join(work, "runs", "*", "steps", "*", "changes", "[^.]*"))
		return slices.ContainsFunc(changes, func(name string) bool {
			step := filepath.Dir(filepath.Dir(name))
			number, _ := strconv.Atoi(filepath.Base(step))
			_, err := os.Stat(filepath.Join(step, "..", "..", "checkpoints", filepath.Base(step)))
			return number >= firstRound && err != nil
		})
	}
	eventually(t, "a round is under way", func() bool {
		if len(ended) > 0 {
			t.Fatalf("twinvec ended first: %+v", <-ended)
		}
		if !inRound() {
			return false
		}
		if p.signal(syscall.SIGSTOP) > 0 && inRound() {
			return true
		}
		p.signal(syscall.SIGCONT)
		return false
	})
}
