// The levels of a case, and the model of the link that four of them describe.
#pragma once

#include <cmath>
#include <string>

// A null level is zero.
struct Factors {
  std::string signature, encryption, format, verify, topology;
  size_t payload = 0, length = 0, fanout = 0, crashed = 0, mtu = 0;
  double rtt_ms = 0, bandwidth_kbps = 0, loss = 0;

  bool checks_every_link(bool ends_branch) const {
    return verify == "all" || (verify == "final" && ends_branch);
  }

  size_t packets(size_t size) const { return (size + mtu - 1) / mtu; }

  // Nanoseconds for which the sender's link is busy, lost packets included.
  double sending_time(size_t size) const {
    return bandwidth_kbps > 0 ? size * 8e6 / bandwidth_kbps / (1 - loss) : 0;
  }

  // Nanoseconds: half a round trip, and a whole one for each expected round of resending.
  double flight_time(size_t size) const {
    double round_trips = 0.5;
    for (double still_lost = loss; still_lost > 1e-15; still_lost *= loss) {
      round_trips += 1 - std::pow(1 - still_lost, packets(size));
    }
    return round_trips * rtt_ms * 1e6;
  }

  // From a message of `size` bytes that holds `depth` links.
  size_t first_fragmenting_length(size_t size, size_t depth, size_t link_size) const {
    size_t without_links = size - depth * link_size;
    return (mtu > without_links ? mtu - without_links : 0) / link_size + 1;
  }
};
