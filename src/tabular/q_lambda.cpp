#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "tabular/method.hpp"

namespace qlearn::tabular {
namespace {

/// Watkins's Q(lambda), with replacing traces. A lane's traces are its latest cells, newest first:
/// the one k steps back is due (gamma lambda)^k of each error.
class QLambda final : public Method {
 public:
  QLambda(int lanes, float decay)
      : decay_(decay),
        reach_(reach_of(decay)),
        cells_(lanes * reach_),
        lengths_(lanes),
        counted_on_(lanes) {}

  void update(Workbench& bench, const Round& round) override {
    Table& table = bench.table;
    bench.for_each_step(round, [&](int lane, std::size_t cell) {
      // What follows an exploring action says nothing about the greedy steps before it.
      const float best = rules::best_value(table.row(round.from.rows[lane]), round.from.mask(lane));
      if (table.q[cell] < best) lengths_[lane] = 0;

      const float next = rules::best_value(table.row(round.next.rows[lane]), round.next.mask(lane));
      const float target = bench.target(round, lane, next);
      // The target takes the place of the value that earlier cells counted on. Measuring from the
      // cell's present value would count some changes twice, and diverge round a loop.
      float credit = target - std::exchange(counted_on_[lane], next);
      bench.move(cell, target, bench.alpha(cell));
      // Earlier cells learn from several steps, whose outcomes may vary even if their own do not.
      for (const std::uint64_t earlier : push(lane, cell).subspan(1)) {
        credit *= decay_;
        if (earlier != replaced)
          table.q[earlier] += bench.step_size(table.visits[earlier], true) * credit;
      }
      if (round.ends[lane] != End::none) lengths_[lane] = 0;
    });
  }

  void abandon(int lane) override { lengths_[lane] = 0; }

  void keep(Archive& archive) override {
    archive("cells", cells_);
    archive("lengths", lengths_);
    archive("counted_on", counted_on_);
  }

 private:
  static constexpr std::uint64_t replaced = UINT64_MAX;

  /// Steps until a trace has faded to a thousandth.
  static int reach_of(float decay) {
    constexpr double longest = 1000;
    return 1 + static_cast<int>(decay < 1 ? std::min(std::log(1e-3) / std::log(decay), longest)
                                          : longest);
  }

  std::span<const std::uint64_t> push(int lane, std::uint64_t cell) {
    lengths_[lane] = std::min(lengths_[lane] + 1, reach_);
    const auto traces = std::span(cells_).subspan(lane * reach_, lengths_[lane]);
    std::shift_right(traces.begin(), traces.end(), 1);
    std::ranges::replace(traces, cell, replaced);
    traces.front() = cell;
    return traces;
  }

  float decay_;
  int reach_;
  std::vector<std::uint64_t> cells_;
  std::vector<int> lengths_;
  std::vector<float> counted_on_;
};

}  // namespace

std::unique_ptr<Method> make_q_lambda(int lanes, float gamma, float lambda) {
  return std::make_unique<QLambda>(lanes, gamma * lambda);
}

}  // namespace qlearn::tabular
