//go:build unix

package history

import (
	"fmt"
	"math/rand/v2"
	"net/http/httptest"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/assay-eval/assay/internal/dev/batchmock"
)

func TestHistoriesWithBatches(t *testing.T) {
	for seed := range uint64(4) {
		t.Run(fmt.Sprintf("seed=%d", seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(seed, 1))
			p := newProject(random, []string{modelArm})
			warm := newCheckout(t, &p, false)
			server := httptest.NewServer(batchmock.New(warm.provider))
			t.Cleanup(server.Close)
			p.provider = server.URL
			for range 4 {
				t.Log("edit:", p.edit(random))
				warm.liveInBatch(randomBatchEpisode(random, warm))
			}
			if diff := cmp.Diff(warm.emptyCopy().finish(), warm.finish()); diff != "" {
				t.Errorf("the last eval differs (-empty store +warm store):\n%s", diff)
			}
		})
	}
}

func randomBatchEpisode(random *rand.Rand, c *checkout) episode {
	first := 1 + random.IntN(8)
	return pick(random, []episode{
		{name: "a kill", trouble: trouble{first: first, then: func() { c.signal(syscall.SIGKILL) }}},
		{name: "an interrupt", trouble: trouble{first: first, then: func() { c.signal(syscall.SIGINT) }}},
		{name: "an outage", trouble: trouble{first: first, calls: 3, outage: pick(random, []outage{rateLimit, overload, badKey, emptyReply})}},
		{name: "a cap", flags: []string{"--max-cost-usd", "0.02"}},
	})
}

// liveInBatch plays an episode with batches, and then an eval without the flag. Not
// even a kill excuses an answer that the two lose, or pay for twice.
func (c *checkout) liveInBatch(e episode) {
	c.t.Log("eval --batch with", e.name)
	_, _ = c.eval(e.trouble, append(e.flags, "--batch")...)
	answered := c.provider.end()
	_, _ = c.eval(trouble{})
	c.provider.mu.Lock()
	for m, times := range answered {
		c.provider.answered[m] += times
	}
	c.provider.mu.Unlock()
	c.account(episode{})
}
