// ML-KEM-768 in the plainest loop there is, dressed as a runner so that pqlab alternates it with
// its own. It reads just enough of each request, and trusts it.
#include <oqs/oqs.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

// Like pqlab it varies its keys and makes no system call for randomness. Each of those moves the
// times by about 3%, which would hide what the harness adds.
enum { KEYS = 16 };
static uint8_t pk[KEYS][OQS_KEM_ml_kem_768_length_public_key];
static uint8_t sk[KEYS][OQS_KEM_ml_kem_768_length_secret_key];
static uint8_t ct[KEYS][OQS_KEM_ml_kem_768_length_ciphertext], sent[KEYS][32], received[KEYS][32];

static void cheap_randomness(uint8_t *bytes, size_t length) {
  static uint64_t state = 1;
  while (length--) *bytes++ = (state = state * 6364136223846793005u + 1) >> 56;
}

static long now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec * 1000000000L + t.tv_nsec;
}

static long number(const char *request, const char *key) {
  return atol(strstr(request, key) + strlen(key));
}

static void measure(const char *request) {
  const char *operation = strstr(request, "\"keygen\"")   ? "keygen"
                          : strstr(request, "\"encaps\"") ? "encaps"
                                                          : "decaps";
  long samples = number(request, "\"samples\":"), times[1000], begin = now();
  for (long n = -number(request, "\"warmup\":"); n < samples; n++) {
    long k = labs(n) % KEYS, start = now();
    if (operation[0] == 'k')
      OQS_KEM_ml_kem_768_keypair(pk[k], sk[k]);
    else if (operation[0] == 'e')
      OQS_KEM_ml_kem_768_encaps(ct[k], sent[k], pk[k]);
    else
      OQS_KEM_ml_kem_768_decaps(received[k], ct[k], sk[k]);
    times[n < 0 ? 0 : n] = now() - start;
  }
  printf("{\"id\":%ld,\"elapsed_ns\":%ld,", number(request, "\"id\":"), now() - begin);
  if (operation[0] == 'd')
    printf("\"checks\":[{\"what\":\"secrets agree\",\"expected\":\"0\",\"actual\":\"%d\"}],",
           memcmp(sent[0], received[0], 32));
  printf("\"series\":[{\"metric\":\"%s\",\"unit\":\"ns\",\"values\":[", operation);
  for (long n = 0; n < samples; n++) printf(n ? ",%ld" : "%ld", times[n]);
  puts("]}]}");
}

int main(void) {
  char request[4096];
  OQS_init();
  OQS_randombytes_custom_algorithm(cheap_randomness);
  for (int k = 0; k < KEYS; k++) {
    OQS_KEM_ml_kem_768_keypair(pk[k], sk[k]);
    OQS_KEM_ml_kem_768_encaps(ct[k], sent[k], pk[k]);
  }
  while (fgets(request, sizeof request, stdin)) {
    if (strstr(request, "\"describe\""))
      puts(
          "{\"protocol\":1,\"name\":\"bare\",\"build\":{},\"offers\":"
          "[{\"workload\":\"kem\",\"levels\":{\"algorithm\":[\"bare\"]}}]}");
    else
      measure(request);
    fflush(stdout);
  }
}
