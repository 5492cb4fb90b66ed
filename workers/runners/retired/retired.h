// What pqlab-primitives asks of a library of retired KEMs. Each is a shared object that gets a
// process to itself, since their symbols clash. primitives/src/loaded/retired.rs mirrors this.
#pragma once

#include <stddef.h>
#include <stdint.h>

#define EXPORTED __attribute__((visibility("default")))

typedef struct {
  const char *name;     // pqlab's
  const char *version;  // where the code came from
  const char *code_path;
  size_t public_key, secret_key, ciphertext, shared_secret;
  int (*keypair)(uint8_t *public_key, uint8_t *secret_key);
  int (*encaps)(uint8_t *ciphertext, uint8_t *shared_secret, const uint8_t *public_key);
  int (*decaps)(uint8_t *shared_secret, const uint8_t *ciphertext, const uint8_t *secret_key);
} Kem;

typedef struct {
  const char *implementation;  // its level of that factor
  const char *library;
  const char *compiler;
  const Kem *kems;
  size_t count;
} Library;

typedef void Randomness(uint8_t *bytes, size_t length);

EXPORTED const Library *pqlab_retired(Randomness *randomness);
