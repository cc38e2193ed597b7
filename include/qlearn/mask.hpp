#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <vector>

namespace qlearn {

/// An action's number, from 0.
using Action = std::int32_t;

/// A view of the actions that are allowed, one bit each. The default allows all.
class Mask {
 public:
  using Word = std::uint32_t;
  static constexpr int word_bits = 32;
  static constexpr int words_for(int actions) { return (actions + word_bits - 1) / word_bits; }

  constexpr Mask() = default;
  constexpr explicit Mask(const Word* words) : words_(words) {}

  constexpr bool allows(Action action) const {
    const auto index = static_cast<Word>(action);
    return words_ == nullptr || ((words_[index / word_bits] >> (index % word_bits)) & 1U) != 0;
  }

  /// Null when all are allowed.
  constexpr const Word* words() const { return words_; }

  /// Writes the mask as `words_for(actions)` words, with the bits past the last action clear.
  constexpr void copy_to(std::span<Word> words, int actions) const {
    for (std::size_t i = 0; i < words.size(); ++i) {
      const int spare = std::max(0, static_cast<int>(i + 1) * word_bits - actions);
      words[i] = (words_ == nullptr ? ~Word{0} : words_[i]) & (~Word{0} >> spare);
    }
  }

 private:
  const Word* words_ = nullptr;
};

constexpr void allow(std::span<Mask::Word> words, Action action) {
  words[action / Mask::word_bits] |= Mask::Word{1} << (action % Mask::word_bits);
}

/// A set of actions that owns its bits. Keep one and refill it: only its constructor allocates.
class ActionSet {
 public:
  explicit ActionSet(int actions, std::initializer_list<Action> members = {})
      : words_(Mask::words_for(actions)) {
    for (const Action action : members) insert(action);
  }

  void insert(Action action) { allow(words_, action); }
  void clear() { std::ranges::fill(words_, 0); }
  operator Mask() const { return Mask(words_.data()); }

 private:
  std::vector<Mask::Word> words_;
};

}  // namespace qlearn
