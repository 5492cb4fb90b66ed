// The runner of the kem and signature workloads for Go's standard library and circl.
package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"runtime"
	"runtime/debug"
	"strings"
	"time"

	"pqlab/runners/avx"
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
	input, output := bufio.NewReader(os.Stdin), json.NewEncoder(os.Stdout)
	benches := map[uint64]*bench{}
	for {
		var asked request
		var reply any
		line, err := input.ReadBytes('\n')
		if len(line) == 0 && err != nil {
			return
		}
		if err = json.Unmarshal(line, &asked); err == nil {
			reply, err = answer(asked, benches)
		}
		if err != nil {
			reply = object{"error": err.Error()}
		}
		// Now, or the collector would run during another runner's slice on this CPU.
		runtime.GC()
		if err := output.Encode(reply); err != nil {
			log.Fatal(err)
		}
	}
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
	avx.Leave() // the slice before may have been circl's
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
		"build":    versions(),
		"offers":   offers,
		"extras":   []string{"exchange"},
	}
}

func versions() map[string]string {
	found := map[string]string{"go": strings.TrimPrefix(runtime.Version(), "go")}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range info.Deps {
			if module.Path == "github.com/cloudflare/circl" {
				found["circl"] = module.Version
			}
		}
	}
	return found
}

func (a *algorithm) library() string {
	if a.implementation == "circl" {
		return "circl " + versions()["circl"]
	}
	return "Go " + versions()["go"] + " standard library"
}
