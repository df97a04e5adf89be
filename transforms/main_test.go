package transforms_test

import (
	"testing"

	"github.com/twinvec/twinvec/runners"
)

func TestMain(m *testing.M) {
	runners.Init()
	m.Run()
}
