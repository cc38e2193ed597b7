#include "offline/move_counter.hpp"

#include <algorithm>
#include <utility>

#include "qlearn/random.hpp"

namespace qlearn::offline {

std::vector<Move> MoveCounter::take() {
  flush();
  std::erase_if(slots_, [](const Move& move) { return move.count == 0; });
  filled_ = 0;
  return std::exchange(slots_, {});
}

void MoveCounter::flush() {
  if ((filled_ + waiting_.size()) * 2 > slots_.size()) {
    filled_ = 0;
    const std::size_t size = std::max(2 * slots_.size(), 4 * batch);
    for (const Move& move : std::exchange(slots_, std::vector<Move>(size))) {
      if (move.count > 0) insert(move);
    }
  }
  for (const Move& move : waiting_) __builtin_prefetch(&slots_[home_of(move)]);
  for (const Move& move : waiting_) insert(move);
  waiting_.clear();
}

void MoveCounter::insert(const Move& move) {
  for (std::size_t at = home_of(move);; at = (at + 1) & (slots_.size() - 1)) {
    Move& slot = slots_[at];
    if (slot.count == 0) {
      slot = move;
      ++filled_;
      return;
    }
    if (slot.state == move.state && slot.next == move.next && slot.action == move.action &&
        slot.fold == move.fold) {
      slot.count += move.count;
      slot.rewards += move.rewards;
      slot.squares += move.squares;
      return;
    }
  }
}

std::size_t MoveCounter::home_of(const Move& move) const {
  const std::uint64_t states = std::uint64_t{move.state} << 32U | move.next;
  const std::uint64_t rest = std::uint64_t{move.action} << 8U | move.fold;
  return Random(states + rest * 0x9e3779b97f4a7c15U).bits() & (slots_.size() - 1);
}

}  // namespace qlearn::offline
