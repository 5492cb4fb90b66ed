#include "bytes.hpp"

#include <openssl/crypto.h>
#include <openssl/err.h>
#include <openssl/evp.h>

void require(bool succeeded, const char* what) {
  if (succeeded) return;
  const char* reason = ERR_reason_error_string(ERR_peek_last_error());
  ERR_clear_error();
  throw std::runtime_error(std::string(what) + " failed: " + (reason ? reason : "no reason given"));
}

Digest sha256(View data) {
  // Fetched once: looking it up by name costs more than hashing a link.
  static const EVP_MD* const algorithm = EVP_MD_fetch(nullptr, "SHA256", nullptr);
  Digest digest;
  require(EVP_Digest(data.data(), data.size(), digest.data(), nullptr, algorithm, nullptr) == 1,
          "hashing");
  return digest;
}

View view_of(std::string_view text) {
  return {reinterpret_cast<const uint8_t*>(text.data()), text.size()};
}

Bytes join(std::initializer_list<View> parts) {
  size_t size = 0;
  for (View part : parts) size += part.size();
  Bytes joined;
  joined.reserve(size);
  for (View part : parts) joined.insert(joined.end(), part.begin(), part.end());
  return joined;
}

std::string to_hex(View data) {
  static constexpr char kDigits[] = "0123456789abcdef";
  std::string text;
  for (uint8_t byte : data) text += {kDigits[byte >> 4], kDigits[byte & 15]};
  return text;
}

Bytes from_hex(const std::string& text) {
  Bytes data(text.size() / 2);
  require(OPENSSL_hexstr2buf_ex(data.data(), data.size(), nullptr, text.c_str(), '\0') == 1,
          "reading hexadecimal");
  return data;
}
