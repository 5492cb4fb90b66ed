// The loop of runner.py, over Go's standard library and circl.
package main

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"fmt"
	"log"
	"time"

	"github.com/cloudflare/circl/sign/mldsa/mldsa44"

	harness "pqlab/runners/harness-go"
)

type key struct {
	sign   func(message []byte) []byte
	verify func(message, signature []byte) bool
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func hash(message []byte) []byte {
	digest := sha256.Sum256(message)
	return digest[:]
}

func generate(name string) *key {
	switch name {
	case "RSA-2048":
		k, pss := must(rsa.GenerateKey(rand.Reader, 2048)), &rsa.PSSOptions{SaltLength: 222}
		return &key{
			func(m []byte) []byte { return must(rsa.SignPSS(rand.Reader, k, crypto.SHA256, hash(m), pss)) },
			func(m, s []byte) bool { return rsa.VerifyPSS(&k.PublicKey, crypto.SHA256, hash(m), s, pss) == nil },
		}
	case "ECDSA-P-256":
		k := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
		return &key{
			func(m []byte) []byte { return must(ecdsa.SignASN1(rand.Reader, k, hash(m))) },
			func(m, s []byte) bool { return ecdsa.VerifyASN1(&k.PublicKey, hash(m), s) },
		}
	case "Ed25519":
		public, private, _ := ed25519.GenerateKey(nil)
		return &key{
			func(m []byte) []byte { return ed25519.Sign(private, m) },
			func(m, s []byte) bool { return ed25519.Verify(public, m, s) },
		}
	}
	public, private, _ := mldsa44.GenerateKey(nil)
	return &key{
		func(m []byte) []byte {
			s := make([]byte, mldsa44.SignatureSize)
			return must(s, mldsa44.SignTo(private, m, nil, true, s))
		},
		func(m, s []byte) bool { return mldsa44.Verify(public, m, nil, s) },
	}
}

func main() {
	harness.QuietSysmon() // as in pqlab's runner
	keys := map[string]*key{}
	for {
		var name string
		var length, size, growth, every, count int
		if _, err := fmt.Scan(&name, &length, &size, &growth, &every, &count); err != nil {
			return
		}
		if keys[name] == nil {
			keys[name] = generate(name)
		}
		k, data, signatures := keys[name], make([]byte, size+length*(growth+1)), make([][]byte, length)
		message := func(n int) []byte { return data[n : n+size+n*growth] }
		var times []any
		for range count {
			rand.Read(data)
			start := time.Now()
			for n := range length {
				for earlier := (1 - every) * max(n-1, 0); earlier < n; earlier++ {
					if !k.verify(message(earlier), signatures[earlier]) {
						log.Fatal("a signature does not verify")
					}
				}
				signatures[n] = k.sign(message(n))
			}
			times = append(times, time.Since(start).Nanoseconds())
		}
		fmt.Println(times...)
	}
}
