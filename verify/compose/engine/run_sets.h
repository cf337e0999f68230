// SPDX-License-Identifier: Apache-2.0
// Sets of runs. Each is stored once and goes by a number, so equal sets have equal numbers.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <unordered_map>
#include <utility>
#include <vector>

class RunSets {
 public:
  using Set = uint32_t;
  static constexpr Set kEmpty = 0;

  RunSets() { number({}); }

  size_t size() const { return members_.size(); }

  // The set of one run that is in no other set yet.
  Set with_a_new_run() {
    Bits bits(runs_ / 64 + 1);
    bits.back() = uint64_t{1} << runs_++ % 64;
    return number(std::move(bits));
  }

  Set join(Set a, Set b) {
    if (a < b) std::swap(a, b);
    if (a == b || b == kEmpty) return a;
    const auto [known, is_new] = joins_.try_emplace(uint64_t{a} << 32 | b);
    if (is_new) {
      Bits bits = *members_[a];
      const Bits& other = *members_[b];
      bits.resize(std::max(bits.size(), other.size()));
      for (size_t word = 0; word < other.size(); word++) bits[word] |= other[word];
      known->second = number(std::move(bits));
    }
    return known->second;
  }

 private:
  using Bits = std::vector<uint64_t>;  // its last word is not zero

  Set number(Bits bits) {
    const auto [known, is_new] = numbers_.try_emplace(std::move(bits), members_.size());
    if (is_new) members_.push_back(&known->first);
    return known->second;
  }

  size_t runs_ = 0;
  std::map<Bits, Set> numbers_;
  std::vector<const Bits*> members_;
  std::unordered_map<uint64_t, Set> joins_;
};
