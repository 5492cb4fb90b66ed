// The runner of the kem and signature workloads for Go's standard library and circl.
package main

import (
	"fmt"
	"time"

	harness "pqlab/runners/harness-go"
)

type object = map[string]any

type request struct {
	Op   string
	ID   uint64
	Case struct {
		ID       uint64
		Workload string
		Factors  factors
	}
	Operation string
	Warmup    int
	Samples   int
	Seed      uint64
	Inspect   bool
	Last      bool
	// Of the op exchange.
	Step  string
	Given exchanged
}

type factors struct {
	Algorithm      string
	Implementation string
	KeyForm        string `json:"key_form"`
	MessageSize    int    `json:"message_size"`
}

func main() {
	harness.WarmHeap()
	benches := map[uint64]*bench{}
	harness.Serve(func(asked request) (any, error) { return answer(asked, benches) })
}

func answer(asked request, benches map[uint64]*bench) (any, error) {
	if asked.Op == "describe" {
		return describe(), nil
	}
	if asked.Op != "measure" && asked.Op != "exchange" {
		return nil, fmt.Errorf("unknown op %s", asked.Op)
	}
	b := benches[asked.Case.ID]
	if b == nil {
		found, err := find(asked.Case.Workload, asked.Case.Factors)
		if err != nil {
			return nil, err
		}
		b = &bench{algorithm: found, factors: asked.Case.Factors}
		benches[asked.Case.ID] = b
	}
	if asked.Op == "exchange" {
		return b.exchange(asked.Step, asked.Given)
	}
	if asked.Last {
		delete(benches, asked.Case.ID)
	}
	harness.LeaveAVX() // the slice before may have been circl's
	start := time.Now()
	out, err := b.measure(asked)
	if err != nil {
		return nil, err
	}
	reply := object{"id": asked.ID, "elapsed_ns": time.Since(start), "series": out.series}
	reply["checks"] = out.checks()
	if asked.Inspect {
		reply["details"] = object{"library": b.library(), "known_answers": "none checked"}
	}
	return reply, nil
}

func describe() object {
	var offers []object
	for _, workload := range []string{"kem", "signature"} {
		for _, implementation := range []string{"go", "circl"} {
			var names []string
			for _, each := range algorithms {
				if each.workload() == workload && each.implementation == implementation {
					names = append(names, each.name)
				}
			}
			levels := object{
				"algorithm":      names,
				"implementation": []string{implementation},
				"key_form":       []string{"bytes", "object"},
			}
			offers = append(offers, object{"workload": workload, "levels": levels})
		}
	}
	return object{
		"protocol": 1,
		"name":     "primitives-go",
		"build":    harness.Build(),
		"offers":   offers,
		"extras":   []string{"exchange"},
	}
}

func (a *algorithm) library() string {
	if a.implementation == "circl" {
		return "circl " + harness.Build()["cloudflare/circl"]
	}
	return "Go " + harness.Build()["go"] + " standard library"
}
