package cloud

import (
	"context"
	"net"
	"sync"
	"testing"
	"time"

	jobpb "github.com/apache/beam/sdks/v2/go/pkg/beam/model/jobmanagement_v1"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/runners/prism"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
)

var startPrism = sync.OnceValues(func() (string, error) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	_ = free.Close()
	_, err = prism.CreateJobServer(context.Background(), prism.Options{Port: free.Addr().(*net.TCPAddr).Port})
	return free.Addr().String(), err
})

// JobServer returns the address of a prism job server. It speaks the same API
// as Flink's, so it tests twinvec's side of --runner flink, and none of Flink.
func JobServer(t testing.TB) string {
	t.Helper()
	endpoint, err := startPrism()
	if err != nil {
		t.Fatal(err)
	}
	return endpoint
}

// JobStates returns the state of every job that a job server knows, by id.
func JobStates(t testing.TB, endpoint string) map[string]string {
	t.Helper()
	conn, err := grpc.NewClient("passthrough:///"+endpoint, grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = conn.Close() }()
	jobs, err := jobpb.NewJobServiceClient(conn).GetJobs(t.Context(), &jobpb.GetJobsRequest{})
	if err != nil {
		t.Fatal(err)
	}
	states := map[string]string{}
	for _, job := range jobs.GetJobInfo() {
		states[job.GetJobId()] = job.GetState().String()
	}
	return states
}

// StallAfter is how long prism gets to notice a dead worker.
const StallAfter = 20 * time.Second

// RepeatIfStalled runs a scenario that kills a worker. Now and then prism
// waits for that worker for ever, and never fails the job, so a scenario that
// reports a stall gets two more tries.
func RepeatIfStalled(t testing.TB, scenario func() (stalled bool)) {
	t.Helper()
	for range 3 {
		if !scenario() {
			return
		}
		t.Log("the job stalled after its worker died")
	}
	t.Error("the job stalled every time")
}
