// Given an algorithm, reads a seed and a ciphertext, and writes liboqs's public key and secret.
#include <oqs/oqs.h>
#include <stdio.h>

int main(int count, char **arguments) {
  OQS_KEM *kem = count == 2 ? OQS_KEM_new(arguments[1]) : NULL;
  uint8_t seed[64], ciphertext[1568], public_key[1568], secret_key[3168], secret[32];
  if (!kem || !fread(seed, sizeof seed, 1, stdin) ||
      !fread(ciphertext, kem->length_ciphertext, 1, stdin) ||
      OQS_KEM_keypair_derand(kem, public_key, secret_key, seed) ||
      OQS_KEM_decaps(kem, secret, ciphertext, secret_key)) {
    return 1;
  }
  fwrite(public_key, kem->length_public_key, 1, stdout);
  fwrite(secret, sizeof secret, 1, stdout);
  return 0;
}
