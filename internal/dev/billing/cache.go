package billing

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
)

// Rule is a provider's way of caching prompts. Under each, a prefix can be read
// only once a request that held it has been answered, and it never expires.
type Rule string

// The rules that a [Mock] knows.
const (
	// Prefix caches every prompt for nothing, from 1,024 tokens on, in steps of 128.
	// It is OpenAI's rule before GPT-5.6, and that of most compatible servers.
	Prefix Rule = "prefix"
	// Anthropic caches only up to a block with cache_control, from 512 tokens on.
	// A write costs 1.25 times the input price, or twice for an hour.
	Anthropic Rule = "anthropic"
	// OpenAI is the rule from GPT-5.6 on. It caches up to each prompt_cache_breakpoint
	// and, unless the mode is explicit, the whole prompt, from 1,024 tokens on. A
	// write costs 1.25 times the input price.
	OpenAI Rule = "openai"
)

// Record returns a model record in YAML for a mock with this rule at an address.
func (r Rule) Record(address string) string {
	provider, model, write := "openai", "judge", inputPrice
	switch r {
	case Anthropic:
		provider, model, write = "anthropic", "claude-haiku-5-5", writePrice
	case OpenAI:
		model, write = "gpt-6-luna", writePrice
	case Prefix:
	}
	return fmt.Sprintf(`{provider: %s, model: %s, base_url: "%s/v1", price: {input: %g, output: %g, cached_input: %g, cache_write: %g}}`,
		provider, model, address, inputPrice, outputPrice, readPrice, write)
}

// prompt is a request as the cache sees it.
type prompt struct {
	model, text string
	// ends holds the offset in text at which each block ends.
	ends []int
	// controls are Anthropic's marks, and breakpoints OpenAI's.
	controls, breakpoints []mark
	explicit              bool
}

// mark is the end of a prefix to be cached.
type mark struct {
	end  int
	long bool
}

// prefix identifies the start of a prompt to one model.
type prefix [sha256.Size]byte

func (p prompt) upTo(end int) prefix { return sha256.Sum256([]byte(p.model + "\n" + p.text[:end])) }

// plan returns the offsets at which the cache is searched, and the marks at which it is written.
func (r Rule) plan(p prompt) (lookups []int, writes []mark, err error) {
	const mostMarks, lookBack, step = 4, 20, 128 * bytesPerToken
	least := 1024 * bytesPerToken
	switch r {
	case Prefix:
		for end := least; end <= len(p.text); end += step {
			lookups, writes = append(lookups, end), append(writes, mark{end: end})
		}
	case Anthropic:
		if len(p.controls) > mostMarks {
			return nil, nil, errors.New("a maximum of 4 blocks with cache_control may be provided")
		}
		least, writes = 512*bytesPerToken, p.controls
		for _, control := range p.controls {
			block := slices.Index(p.ends, control.end)
			lookups = append(lookups, p.ends[max(block-lookBack, 0):block+1]...)
		}
	case OpenAI:
		writes = p.breakpoints
		if !p.explicit {
			writes = append(writes, mark{end: len(p.text)})
		}
		for _, write := range writes {
			lookups = append(lookups, write.end)
		}
		writes = writes[max(len(writes)-mostMarks, 0):]
	}
	return lookups, slices.DeleteFunc(writes, func(write mark) bool { return write.end < least }), nil
}

// longestCached returns the tokens of the longest prefix that is in the cache.
func (m *Mock) longestCached(p prompt, lookups []int) (read int64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, end := range lookups {
		if m.cached[p.upTo(end)] {
			read = max(read, tokens(end))
		}
	}
	return read
}

func (m *Mock) keep(p prompt, writes []mark) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, write := range writes {
		m.cached[p.upTo(write.end)] = true
	}
}

// paidWrites returns the tokens between those that were read and the last mark,
// and how many of them are kept for an hour.
func paidWrites(writes []mark, read int64) (written, forLong int64) {
	for _, write := range writes {
		written = max(written, tokens(write.end)-read)
		if write.long {
			forLong = written
		}
	}
	return written, forLong
}
