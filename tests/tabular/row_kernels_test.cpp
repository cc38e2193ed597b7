#include "tabular/row_kernels.hpp"

#include <vector>

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include "core/memory.hpp"
#include "qlearn/random.hpp"

namespace qlearn::tabular {
namespace {

rules::Draw draw_for(std::uint32_t seed, int lane) {
  std::uint32_t bits = seed + lane;
  bits = (bits ^ bits >> 16U) * RowKernels::mixers[0];
  bits = (bits ^ bits >> 15U) * RowKernels::mixers[1];
  bits ^= bits >> 16U;
  return {static_cast<float>(bits >> 12U) * 0x1p-20F, static_cast<float>(bits & 0xFFFU) * 0x1p-12F};
}

void compare_with_the_rules(int actions, bool masked) {
  constexpr int lanes = 48;
  constexpr int states = 20;
  const int stride = round_up(actions, 4);
  Random random(actions);
  std::vector<float> q(states * stride, 99);  // The padding would win if it were looked at.
  for (int cell = 0; cell < states * actions; ++cell) {
    q[cell / actions * stride + cell % actions] = -static_cast<float>(random.below(3));
  }
  std::vector<State> rows(lanes);
  std::vector<Mask::Word> allowed(lanes);
  for (int lane = 0; lane < lanes; ++lane) {
    rows[lane] = random.below(states);
    allowed[lane] = random.below(std::uint64_t{1} << actions);
  }

  const RowKernels::Rows batch{
      q.data(), stride, actions, rows.data(), masked ? allowed.data() : nullptr, lanes};
  std::vector<float> values(lanes);
  std::vector<Action> chosen(lanes);
  RowKernels::select(actions).best_values(batch, values.data());
  RowKernels::select(actions).epsilon_greedy(batch, 0.3F, 7, chosen.data());
  for (int lane = 0; lane < lanes; ++lane) {
    const rules::Row row(&q[rows[lane] * stride], actions);
    const Mask mask = masked ? Mask(&allowed[lane]) : Mask();
    ASSERT_EQ(values[lane], rules::best_value(row, mask));
    ASSERT_EQ(chosen[lane], rules::epsilon_greedy(row, mask, 0.3F, draw_for(7, lane)));
  }
}

TEST(RowKernels, MatchThePlainRulesOnEveryTargetAndWidth) {
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    hwy::GetChosenTarget().Update(target);
    for (int actions = 1; actions <= RowKernels::most_actions; ++actions) {
      SCOPED_TRACE(testing::Message() << hwy::TargetName(target) << ", actions " << actions);
      compare_with_the_rules(actions, false);
      compare_with_the_rules(actions, true);
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace
}  // namespace qlearn::tabular
