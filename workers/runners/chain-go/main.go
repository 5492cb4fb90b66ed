// The Go runner of the chain workload. docs/chain.md defines what all three runners do.
package main

import (
	"encoding/hex"
	"fmt"
	"time"

	harness "pqlab/runners/harness-go"
)

type object = map[string]any

type request struct {
	Op        string
	ID        uint64
	Case      runnerCase
	Operation string
	Warmup    int
	Samples   int
	Seed      uint64
	Inspect   bool
	Last      bool
	// Of the op relay.
	Message string
	Trail   trail
	Next    *int
}

type runnerCase struct {
	ID        uint64
	Workload  string
	Factors   factors
	RoundSeed uint64 `json:"round_seed"`
	Scratch   string
}

func main() {
	benches := map[uint64]*bench{}
	harness.Serve(func(asked request) (any, error) { return answer(asked, benches) })
}

func answer(asked request, benches map[uint64]*bench) (reply object, err error) {
	if asked.Op == "describe" {
		return describe(), nil
	}
	if asked.Op != "measure" && asked.Op != "relay" {
		return nil, fmt.Errorf("unknown op %s", asked.Op)
	}
	b := benches[asked.Case.ID]
	if b == nil {
		if b, err = newBench(asked.Case); err != nil {
			return nil, err
		}
		benches[asked.Case.ID] = b
	}
	if asked.Last {
		delete(benches, asked.Case.ID)
	}
	if asked.Op == "measure" {
		return measure(b, asked)
	}
	message, err := hex.DecodeString(asked.Message)
	if err != nil {
		return nil, err
	}
	return b.relay(message, asked.Trail, asked.Next)
}

func measure(b *bench, asked request) (object, error) {
	if asked.Operation != "chain" {
		return nil, fmt.Errorf("a chain has no operation %s", asked.Operation)
	}
	start := time.Now()
	out, err := b.measure(asked.Warmup, asked.Samples, asked.Seed)
	if err != nil {
		return nil, err
	}
	reply := object{"id": asked.ID, "elapsed_ns": time.Since(start), "series": out.series}
	if asked.Inspect {
		vector, err := checkTestVector()
		if err != nil {
			return nil, err
		}
		out.checks = append(out.checks, vector)
		reply["details"] = object{
			"library":       library(b.ring.scheme, b.factors.Encryption),
			"known_answers": "the test vector of a plain Ed25519 chain",
		}
	}
	reply["checks"] = out.checks
	return reply, nil
}

func describe() object {
	var names []string
	for _, each := range schemes {
		names = append(names, each.name)
	}
	levels := object{"language": []string{"go"}, "signature": names}
	return object{
		"protocol": 1,
		"name":     "chain-go",
		"build":    harness.Build(),
		"offers":   []object{{"workload": "chain", "levels": levels}},
	}
}

func library(signer *scheme, encryption string) string {
	versions := harness.Build()
	used := "Go " + versions["go"] + " standard library"
	if signer.fromCircl {
		used = "circl " + versions["cloudflare/circl"] + " and " + used
	}
	if encryption == "ChaCha20-Poly1305" {
		used += " and x/crypto " + versions["x/crypto"]
	}
	return used
}
