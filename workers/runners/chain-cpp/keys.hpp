// The processes' keys, kept for the job in files that the runners of all languages share.
#pragma once

#include "schemes.hpp"

// Signs and verifies in the name of any process, and counts the calls.
struct Keyring {
  const Scheme& scheme;
  std::vector<std::shared_ptr<const Key>> keys;
  size_t processes;
  size_t signatures = 0, verifications = 0;

  Bytes sign(size_t process, View message);
  // Throws Refused.
  void verify(size_t process, View message, View signature);
};

Keyring load_keyring(const Scheme& scheme, size_t processes, const std::string& scratch,
                     uint64_t seed);
