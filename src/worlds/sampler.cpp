#include "worlds/sampler.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <span>
#include <vector>

namespace qlearn::worlds {
namespace {

using Step = Sampler::Step;

std::int32_t move_of(const Model::Outcome& outcome, std::uint32_t from) {
  return static_cast<std::int32_t>(outcome.next - from);
}

bool act_alike(const Model& model, std::uint32_t a, std::uint32_t b) {
  const auto same = [&](const Model::Outcome& of_a, const Model::Outcome& of_b) {
    return move_of(of_a, a) == move_of(of_b, b) && of_a.probability == of_b.probability &&
           of_a.reward == of_b.reward && of_a.terminated == of_b.terminated;
  };
  for (Action action = 0; action < model.actions(); ++action) {
    if (!std::ranges::equal(model.outcomes(a, action), model.outcomes(b, action), same))
      return false;
  }
  return true;
}

/// Numbers each state's pattern, and returns one state of each. Only recent patterns are looked up,
/// which finds the common ones in little memory.
std::vector<std::uint32_t> find_patterns(const Model& model, std::span<std::uint32_t> pattern_of) {
  std::vector<std::uint32_t> examples;
  std::vector<std::uint32_t> recent(4093);
  for (std::uint32_t state = 0; state < model.states(); ++state) {
    std::uint64_t hash = 0;
    for (Action action = 0; action < model.actions(); ++action) {
      for (const Model::Outcome& outcome : model.outcomes(state, action)) {
        hash = hash * 31 + move_of(outcome, state) + std::bit_cast<std::uint64_t>(outcome.reward);
      }
      hash *= 37;
    }
    std::uint32_t& pattern = recent[hash % recent.size()];
    if (examples.empty() || !act_alike(model, examples[pattern], state)) {
      pattern = examples.size();
      examples.push_back(state);
    }
    pattern_of[state] = pattern;
  }
  return examples;
}

/// The least count of equal shares into which all probabilities divide; 0 if there is no small one.
std::uint32_t common_width(const Model& model, std::size_t pairs) {
  // A large model must not take more memory this way than its alias columns could.
  const std::size_t room = (model.outcomes().size() + pairs + 100'000) * sizeof(AliasColumn<Step>);
  const std::size_t widest = std::min<std::size_t>(10, room / (pairs * sizeof(Step)));
  for (std::uint32_t width = 1; width <= widest; ++width) {
    const auto divides = [&](const Model::Outcome& outcome) {
      const double shares = outcome.probability * width;
      return shares > 0.5 && std::abs(shares - std::rint(shares)) < 1e-9;
    };
    if (std::ranges::all_of(model.outcomes(), divides)) return width;
  }
  return 0;
}

/// Vose's construction: each column that is short of an even share is topped up from a tall one.
class AliasMaker {
 public:
  template <class Rows, class Columns, class ValueOf>
  void append(const Rows& rows, Columns& columns, ValueOf value_of) {
    const std::size_t base = columns.size();
    heights_.clear();
    short_.clear();
    tall_.clear();
    for (const auto& row : rows) {
      const double height = row.probability * static_cast<double>(rows.size());
      (height < 1 ? short_ : tall_).push_back(heights_.size());
      heights_.push_back(height);
      columns.push_back({0, {value_of(row), value_of(row)}});
    }
    while (!short_.empty() && !tall_.empty()) {
      const std::size_t taker = short_.back();
      const std::size_t giver = tall_.back();
      short_.pop_back();
      columns[base + taker].threshold = static_cast<std::uint32_t>(heights_[taker] * 0x1p32);
      columns[base + taker].values[1] = value_of(rows[giver]);
      heights_[giver] = (heights_[giver] + heights_[taker]) - 1;
      if (heights_[giver] < 1) {
        tall_.pop_back();
        short_.push_back(giver);
      }
    }
  }

 private:
  std::vector<double> heights_;
  std::vector<std::size_t> short_, tall_;
};

}  // namespace

Sampler::Sampler(const Model& model) {
  AlignedVector<std::uint32_t> pattern_of(model.states());
  const std::vector<std::uint32_t> examples = find_patterns(model, pattern_of);
  const int words = Mask::words_for(model.actions());
  const std::size_t pairs = examples.size() * model.actions();
  width = common_width(model, pairs);
  allowed.resize(examples.size() * words);
  steps.reserve(pairs * width);
  AliasMaker alias;
  alias.append(model.starts(), starts, [](const Model::Start& start) { return start.state; });
  if (width == 0) {
    first.reserve(pairs + 1);
    first.push_back(0);
    columns.reserve(model.outcomes().size() + pairs);
  }

  for (const std::uint32_t state : examples) {
    const auto pack = [&](const Model::Outcome& outcome) {
      return Step{static_cast<float>(outcome.reward),
                  move_of(outcome, state) * 2 + (outcome.terminated ? 1 : 0)};
    };
    const auto mask = std::span(allowed).subspan(std::size_t{pattern_of[state]} * words, words);
    if (model.is_end(state)) Mask().copy_to(mask, model.actions());
    const Model::Outcome stop{.probability = 1, .reward = 0, .next = state, .terminated = true};
    for (Action action = 0; action < model.actions(); ++action) {
      const bool allows = model.allows(state, action);
      if (allows) allow(mask, action);
      const auto outcomes = allows ? model.outcomes(state, action) : std::span(&stop, 1);
      if (width == 0) {
        alias.append(outcomes, columns, pack);
        first.push_back(static_cast<std::uint32_t>(columns.size()));
        continue;
      }
      for (const Model::Outcome& outcome : outcomes) {
        steps.insert(steps.end(), std::lrint(outcome.probability * width), pack(outcome));
      }
    }
  }
  if (examples.size() <= 256) {
    patterns.emplace<0>(pattern_of.begin(), pattern_of.end());
  } else {
    patterns = std::move(pattern_of);
  }
}

}  // namespace qlearn::worlds
