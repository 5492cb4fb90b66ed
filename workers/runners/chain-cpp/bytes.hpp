// Byte strings, and the few OpenSSL conveniences that every file needs.
#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

using Bytes = std::vector<uint8_t>;
using View = std::span<const uint8_t>;
using Digest = std::array<uint8_t, 32>;

// A request that cannot be met, or a message that a receiver must not accept.
struct Refused : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Owns an object of a C library.
template <typename Object, auto release>
using Owned = std::unique_ptr<Object, std::integral_constant<decltype(release), release>>;

// Throws OpenSSL's last error unless the call succeeded.
void require(bool succeeded, const char* what);

Digest sha256(View data);
View view_of(std::string_view text);
Bytes join(std::initializer_list<View> parts);
std::string to_hex(View data);
Bytes from_hex(const std::string& text);

template <typename Integer>
std::array<uint8_t, sizeof(Integer)> big_endian(Integer value) {
  std::array<uint8_t, sizeof(Integer)> bytes{};
  for (auto byte = bytes.rbegin(); byte != bytes.rend(); ++byte, value >>= 8) *byte = value & 0xff;
  return bytes;
}

template <typename Integer>
Integer read_big_endian(View data, size_t offset = 0) {
  Integer value = 0;
  for (uint8_t byte : data.subspan(offset, sizeof(Integer))) value = value << 8 | byte;
  return value;
}
