#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <tsl/robin_map.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "qlearn/results.hpp"

namespace qlearn::offline {

/// Stands for a text, or for other bytes. At 64 bits, a million of them collide once in 30 million
/// logs.
using Digest = std::uint64_t;

inline Digest digest_of(std::string_view text) {
  return XXH3_64bits(text.data(), text.size());
}

/// A digest needs no more hashing.
template <class T>
using DigestMap = tsl::robin_map<Digest, T, std::identity>;

/// Numbers labels as they are met. All spellings of a label get one number.
class Dictionary {
 public:
  Dictionary() = default;
  /// Numbers these by their places.
  explicit Dictionary(std::span<const std::string> labels);

  /// Throws BadCell.
  std::uint32_t add(std::string_view cell) {
    const auto known = by_spelling_.find(digest_of(cell));
    return known != by_spelling_.end() ? known->second : add_spelling(cell);
  }
  std::optional<std::uint32_t> find(std::string_view cell) const;

  const std::vector<std::string>& labels() const { return labels_; }
  /// Each label's place in their order: numbers by size, and then texts.
  std::vector<std::uint32_t> ranks() const;
  /// "'North' and 'north'", if two spellings in letters were taken for one label.
  const std::string& merged() const { return merged_; }

 private:
  std::uint32_t add_spelling(std::string_view cell);

  DigestMap<std::uint32_t> by_spelling_, by_key_;
  std::vector<std::string> labels_;
  std::string merged_;
};

/// Adds a warning if the dictionary of a column has merged two spellings.
void warn_of_merging(const Dictionary& labels, std::string_view column,
                     std::vector<Warning>& warnings);

/// `values`, each moved to its rank.
template <class T>
std::vector<T> ranked(const std::vector<T>& values, std::span<const std::uint32_t> ranks) {
  std::vector<T> sorted(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) sorted[ranks[i]] = values[i];
  return sorted;
}

/// The place that each of the numbers from 0 to `count` takes when they are sorted by `less`.
template <class Less>
std::vector<std::uint32_t> ranks_by(std::size_t count, Less less) {
  std::vector<std::uint32_t> numbers(count);
  for (std::uint32_t i = 0; i < count; ++i) numbers[i] = i;
  std::vector<std::uint32_t> order = numbers;
  std::sort(order.begin(), order.end(), less);
  return ranked(numbers, order);
}

}  // namespace qlearn::offline
