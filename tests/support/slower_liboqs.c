// Stands in front of a real liboqs, and spins for PERCENT of the time that each KEM operation took.
#include <dlfcn.h>
#include <oqs/oqs.h>
#include <time.h>

// One algorithm at a time is enough for a test.
static OQS_KEM real;

static int64_t now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static OQS_STATUS linger(int64_t start, OQS_STATUS status) {
  int64_t end = now();
  while (now() - end < (end - start) * PERCENT / 100) {
  }
  return status;
}

static OQS_STATUS keypair(uint8_t *public_key, uint8_t *secret_key) {
  int64_t start = now();
  return linger(start, real.keypair(public_key, secret_key));
}

static OQS_STATUS encaps(uint8_t *ciphertext, uint8_t *secret, const uint8_t *public_key) {
  int64_t start = now();
  return linger(start, real.encaps(ciphertext, secret, public_key));
}

static OQS_STATUS decaps(uint8_t *secret, const uint8_t *ciphertext, const uint8_t *secret_key) {
  int64_t start = now();
  return linger(start, real.decaps(secret, ciphertext, secret_key));
}

OQS_KEM *OQS_KEM_new(const char *name) {
  OQS_KEM *(*real_new)(const char *) = dlsym(dlopen(REAL, RTLD_NOW), "OQS_KEM_new");
  OQS_KEM *kem = real_new(name);
  if (kem != NULL) {
    real = *kem;
    kem->keypair = keypair;
    kem->encaps = encaps;
    kem->decaps = decaps;
  }
  return kem;
}
