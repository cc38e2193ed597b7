#include "tabular/table.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "core/text.hpp"

namespace qlearn::tabular {
namespace {

/// With the copies that growing, watching for convergence and saving make.
constexpr std::size_t bytes_per_cell = 48;

}  // namespace

Table::Table(const Spaces& spaces, float initial_q)
    : actions_(spaces.actions),
      stride_(round_up(spaces.actions, 4)),
      mask_words_(spaces.masked ? Mask::words_for(spaces.actions) : 0),
      initial_q_(initial_q),
      most_rows_(std::min<std::size_t>(memory_at_hand() / bytes_per_cell / stride_,
                                       FirstOutcome::terminated)) {}

bool Table::was_acted_in(State row) const {
  return std::ranges::any_of(visits_of(row), [](std::uint32_t count) { return count > 0; });
}

void Table::note_allowed(State row, Mask mask) {
  for (int i = 0; i < mask_words_; ++i) allowed_[row * mask_words_ + i] |= mask.words()[i];
}

void Table::resize(std::size_t count) {
  if (count > most_rows_) {
    refuse(
        "a table of {} states does not fit in memory, which has room for {}. Use fewer states, "
        "or a network (algo dqn)",
        with_commas(count), with_commas(most_rows_));
  }
  rows_ = count;
  q.resize(count * stride_, initial_q_);
  visits.resize(q.size());
  first.resize(q.size());
  allowed_.resize(count * mask_words_);
}

void Table::keep(Archive& archive) {
  archive.resizable("q", q);
  if (archive.restoring()) resize(q.size() / stride_);
  archive("visits", visits);
  archive("first", first);
  archive("allowed", allowed_);
}

}  // namespace qlearn::tabular
