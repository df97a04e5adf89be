// Package cloud runs stand-ins for Google Cloud Storage, S3, Dataflow and a Beam
// job server on loopback, and points this process and its children at them.
package cloud

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/fsouza/fake-gcs-server/fakestorage"
	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"
)

// Schemes lists the mocked stores.
var Schemes = []string{"gs", "s3"}

type mocks struct {
	gcs *fakestorage.Server
	s3  *s3mem.Backend
}

var bucketCount, metadataCalls atomic.Int32

// start runs once for all tests, because the clients read the environment once.
var start = sync.OnceValues(func() (mocks, error) {
	gcs, err := fakestorage.NewServerWithOptions(fakestorage.Options{Scheme: "http", Host: "127.0.0.1", PublicHost: "127.0.0.1"})
	if err != nil {
		return mocks{}, err
	}
	s3 := s3mem.New()
	// A client that looked for a machine's credentials would land here, and fail the test.
	metadata := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		metadataCalls.Add(1)
		http.NotFound(w, r)
	}))
	s3URL := httptest.NewServer(gofakes3.New(s3).Server()).URL
	for name, value := range map[string]string{
		"STORAGE_EMULATOR_HOST":               gcs.URL(),
		"GOOGLE_CLOUD_UNIVERSE_DOMAIN":        "googleapis.com",
		"GCE_METADATA_HOST":                   metadata.Listener.Addr().String(),
		"AWS_ENDPOINT_URL_S3":                 s3URL,
		"AWS_IGNORE_CONFIGURED_ENDPOINT_URLS": "false",
		"AWS_EC2_METADATA_DISABLED":           "true",
		"AWS_CONFIG_FILE":                     os.DevNull,
		"AWS_SHARED_CREDENTIALS_FILE":         os.DevNull,
		"AWS_PROFILE":                         "",
		"AWS_REGION":                          "us-east-1",
		"AWS_ACCESS_KEY_ID":                   "mock",
		"AWS_SECRET_ACCESS_KEY":               "mock",
	} {
		if err := os.Setenv(name, value); err != nil {
			return mocks{}, err
		}
	}
	return mocks{gcs, s3}, nil
})

// Bucket returns the URL of a new, empty bucket.
func Bucket(t testing.TB, scheme string) string {
	t.Helper()
	m, err := start()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if metadataCalls.Load() > 0 {
			t.Error("a client asked for the machine's credentials")
		}
	})
	name := fmt.Sprintf("bucket-%d", bucketCount.Add(1))
	if scheme == "gs" {
		m.gcs.CreateBucketWithOpts(fakestorage.CreateBucketOpts{Name: name})
	} else if err := m.s3.CreateBucket(name); err != nil {
		t.Fatal(err)
	}
	return scheme + "://" + name
}
