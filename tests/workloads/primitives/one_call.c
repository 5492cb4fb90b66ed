// For massif: `one_call ALGORITHM OPERATION FILE` makes one call into liboqs, with its inputs and
// outputs in FILE. Nothing else in it takes heap or much stack. The operation `none` makes no call.
#include <fcntl.h>
#include <oqs/oqs.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct {
  uint8_t pk[1 << 16], sk[1 << 16], sent[1 << 16], secret[64], message[32];
  size_t length;
} State;

static void cheap_randomness(uint8_t *bytes, size_t length) {
  static uint64_t state = 1;
  while (length--) *bytes++ = (state = state * 6364136223846793005u + 1) >> 56;
}

int main(int count, char **arguments) {
  int file = open(arguments[count - 1], O_RDWR | O_CREAT, 0600);
  if (ftruncate(file, sizeof(State))) return 2;
  State *s = mmap(NULL, sizeof *s, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  OQS_init();
  OQS_randombytes_custom_algorithm(cheap_randomness);
  const OQS_KEM *kem = OQS_KEM_new(arguments[1]);
  const OQS_SIG *sig = OQS_SIG_new(arguments[1]);
  const char *op = arguments[2];
  if (!strcmp(op, "keygen")) return kem ? kem->keypair(s->pk, s->sk) : sig->keypair(s->pk, s->sk);
  if (!strcmp(op, "encaps")) return kem->encaps(s->sent, s->secret, s->pk);
  if (!strcmp(op, "decaps")) return kem->decaps(s->secret, s->sent, s->sk);
  if (!strcmp(op, "sign")) return sig->sign(s->sent, &s->length, s->message, 32, s->sk);
  if (!strcmp(op, "verify")) return sig->verify(s->message, 32, s->sent, s->length, s->pk);
}
