#include "nn/ops.hpp"

#include <bit>
#include <cmath>
#include <cstring>
#include <set>
#include <vector>

#include <gmock/gmock.h>

#include "nn/adam.hpp"
#include "nn/every_target.hpp"

namespace qlearn::nn {
namespace {

using testing::ElementsAre;

Buffer noise(int rows, int columns, Random& random) {
  Buffer buffer(rows, columns);
  fill_with_noise(buffer.view(), random);
  return buffer;
}

/// Records that a test writes by hand.
struct Records {
  Records(const Spaces& spaces, int count) : layout(spaces), bytes(count * layout.bytes) {}

  template <class T>
  void write(int record, std::size_t offset, const T& value) {
    std::memcpy(&bytes[record * layout.bytes + offset], &value, sizeof value);
  }
  Sample sample() const { return {bytes.data(), layout, picks}; }

  RecordLayout layout;
  std::vector<std::byte> bytes;
  std::vector<std::uint32_t> picks;
};

TEST(Ops, EachInstructionSetHasKernelsOfItsOwn) {
  std::multiset<const Ops*> seen;
  on_every_target([&](const Ops& ops) { seen.insert(&ops); });
  for (const Ops* ops : seen) EXPECT_EQ(seen.count(ops), 1);
}

void check_product(const CpuOps& ops, int rows, int depth, int columns, Finish finish,
                   bool turned) {
  Random random(rows * 1000 + columns);
  Buffer a = turned ? noise(depth, rows, random) : noise(rows, depth, random);
  Buffer b = noise(depth, columns, random);
  Buffer c = noise(rows + 1, columns, random);
  Buffer before = c;
  const Matrix left = a.view(), right = b.view(), old = before.view();
  ops.multiply(turned ? Strided::transposed(left) : Strided::of(left), right, c.view().top(rows),
               finish);

  const auto expected = [&](int row, int column) -> double {
    if (row == rows) return old[row][column];
    double sum = 0;
    for (int k = 0; k < depth; ++k)
      sum += (turned ? left[k][row] : left[row][k]) * right[k][column];
    const bool zero =
        finish == Finish::relu ? sum < 0 : finish == Finish::gate && old[row][column] <= 0;
    return zero ? 0 : sum;
  };
  EXPECT_LT(largest_error(c.view(), expected), 1e-4) << rows << "x" << depth << "x" << columns;
}

TEST(Ops, MultiplyMatchesAPlainProductAtEveryTileShape) {
  on_every_target([](const CpuOps& ops) {
    int round = 0;
    for (const int rows : {1, 5, 7, 15, 23}) {
      for (const int columns : {1, 16, 17, 37, 50, 100}) {
        for (const Finish finish : {Finish::store, Finish::relu, Finish::gate}) {
          ++round;
          check_product(ops, rows, 1 + round % 7, columns, finish, round % 2 == 0);
        }
      }
    }
    check_product(ops, 9, 300, 70, Finish::gate, true);
  });
}

TEST(Ops, TransposeLeavesZerosInThePadding) {
  on_every_target([](const CpuOps& ops) {
    for (const auto& shape : {std::pair{1, 1}, {2, 32}, {37, 50}, {64, 3}}) {
      const int rows = shape.first, columns = shape.second;
      Random random;
      Buffer from = noise(rows, columns, random);
      Buffer to = noise(columns, padded(rows), random);
      const Matrix source = from.view();
      ops.transpose(source, {to.view().data, columns, rows, padded(rows)});
      const auto expected = [&](int i, int j) { return j < rows ? source[j][i] : 0; };
      EXPECT_EQ(largest_error(to.view().top(columns), expected), 0);
    }
  });
}

TEST(Ops, GatherScalesThePickedObservations) {
  on_every_target([](const Ops& ops) {
    for (const int size : {1, 4, 7}) {
      Records records(Spaces::vector(size, 2), 5);
      std::vector<float> mean, scale;
      for (int i = 0; i < size; ++i) {
        for (int r = 0; r < 5; ++r) records.write(r, records.layout.next + 4 * i, 10.0F * r + i);
        mean.push_back(3.0F * i);
        scale.push_back(0.5F + i);
      }
      for (int i = 0; i < 19; ++i) records.picks.push_back(i * 3 % 5);
      Buffer out(size, 19);
      ops.gather(records.sample(), records.layout.next, mean, scale, out.view());
      const auto expected = [&](int i, int column) {
        return (10.0 * records.picks[column] + i - mean[i]) * scale[i];
      };
      EXPECT_EQ(largest_error(out.view(), expected), 0);
    }
  });
}

TEST(Ops, GatherOneHotSetsOneRowForEachFactor) {
  on_every_target([](const Ops& ops) {
    Records records(Spaces::finite(6, 2), 2);
    records.write(0, 0, State{5});  // (1, 2)
    records.write(1, 0, State{1});  // (0, 1)
    records.picks = {1, 0};
    Random random;
    Buffer out = noise(5, 2, random);
    ops.gather_one_hot(records.sample(), 0, std::vector<State>{2, 3}, out.view());
    const float expected[5][2] = {{1, 0}, {0, 1}, {0, 0}, {1, 0}, {0, 1}};
    EXPECT_EQ(largest_error(out.view(), [&](int i, int j) { return expected[i][j]; }), 0);
  });
}

TEST(Ops, GatherImageLaysScaledFramesSideBySideInEitherPrecision) {
  for (const Torso& torso :
       {Torso({2, 36, 39, 2}, Cnn::nature), Torso({38, 3, 4, 2}, Cnn::small)}) {
    Random random;
    const int size = torso.frame.size(), depth = torso.frame.depth;
    std::vector<std::uint8_t> frames(3 * size);
    for (std::uint8_t& pixel : frames) pixel = random.bits();
    const FrameId ids[] = {2, 1};
    std::vector<float> expected(size / depth * torso.depth);
    for (int i = 0; i < 2 * size; ++i) {
      const int frame = i / size, pixel = i % size;
      expected[pixel / depth * torso.depth + frame * depth + pixel % depth] =
          (frames[ids[frame] * size + pixel] - frames[pixel]) / 4.0F;
    }
    on_every_target([&](const CpuOps& ops) {
      std::vector<float> full(expected.size()), widened;
      std::vector<std::uint16_t> halves(expected.size());
      const auto* bytes = reinterpret_cast<const std::byte*>(frames.data());
      ops.gather_image(torso, bytes, ids, {frames.data(), 0.25}, Precision::f32, full.data());
      ops.gather_image(torso, bytes, ids, {frames.data(), 0.25}, Precision::bf16, halves.data());
      for (const std::uint32_t half : halves) widened.push_back(std::bit_cast<float>(half << 16U));
      EXPECT_EQ(full, expected);
      EXPECT_EQ(widened, expected);
    });
  }
}

std::vector<double> plain_layer_norm(std::vector<double> values) {
  double mean = 0, variance = 0;
  for (const double value : values) mean += value / values.size();
  for (const double value : values) variance += (value - mean) * (value - mean) / values.size();
  for (double& value : values) value = (value - mean) / std::sqrt(variance + 1e-5);
  return values;
}

TEST(Ops, LayerNormMatchesAPlainOneFarFromZero) {
  on_every_target([](const CpuOps& ops) {
    for (const int rows : {1, 3, 37, 64}) {
      constexpr int columns = 19;
      Random random;
      Buffer z = noise(rows, columns, random), out(rows, columns), inverse_spread(1, columns);
      Buffer one = noise(1, padded(rows), random);
      std::vector<std::vector<double>> expected(columns);
      for (int j = 0; j < columns; ++j) {
        for (int i = 0; i < rows; ++i) expected[j].push_back(z.view()[i][j] += 1000);
        expected[j] = plain_layer_norm(expected[j]);
      }
      for (int i = 0; i < rows; ++i) one.view()[0][i] = z.view()[i][0];
      const auto normal = [&](int i, int j) { return expected[j][i]; };
      const auto positive = [&](int i, int j) { return std::max(0.0, expected[j][i]); };

      ops.layer_norm(z.view(), inverse_spread.view().data, out.view());
      ops.layer_norm_row(std::span(one.view().data, rows));
      EXPECT_LT(largest_error(z.view(), normal), 1e-3);
      EXPECT_LT(largest_error(out.view(), positive), 1e-3);
      EXPECT_LT(largest_error({one.view().data, rows, 1, 1}, positive), 1e-3);
    }
  });
}

/// Q values with one row for each action, from a list for each transition.
Buffer q_values(const std::vector<std::vector<float>>& columns) {
  Buffer q(std::ssize(columns[0]), std::ssize(columns));
  for (int j = 0; j < q.view().columns; ++j) {
    for (int a = 0; a < q.view().rows; ++a) q.view()[a][j] = columns[j][a];
  }
  return q;
}

TEST(Ops, TargetsHonourDiscountsMasksAndThePicker) {
  Spaces spaces = Spaces::vector(1, 3);
  spaces.masked = true;
  Records records(spaces, 4);
  const rules::Return earned[] = {{1, 0.9F}, {1, 0}, {0, 0.5F}, {0, 1}};
  const Mask::Word allowed[] = {0b111, 0, 0b011, 0b111};
  for (int i = 0; i < 4; ++i) {
    records.write(i, records.layout.step, Step{0, earned[i]});
    records.write(i, records.layout.allowed, allowed[i]);
    records.picks.push_back(i);
  }
  Buffer online = q_values({{0, 10, 0}, {0, 10, 0}, {-5, -2, 9}, {1, 2, 0}});
  Buffer target = q_values({{0, 10, 0}, {0, 10, 0}, {-5, -2, 9}, {10, 3, 0}});
  on_every_target([&](const Ops& ops) {
    std::vector<float> targets(4);
    ops.td_targets(records.sample(), target.view(), target.view(), targets.data());
    EXPECT_THAT(targets, ElementsAre(10, 1, -1, 10));
    ops.td_targets(records.sample(), online.view(), target.view(), targets.data());
    EXPECT_THAT(targets, ElementsAre(10, 1, -1, 3));
  });
}

TEST(Ops, OnlyTheActionTakenGetsAGradient) {
  Records records(Spaces::vector(1, 2), 2);
  records.write(1, records.layout.step, Step{.action = 1});
  records.picks = {1, 0, 0, 0};
  on_every_target([&](const Ops& ops) {
    Buffer q = q_values({{1, 2}, {3, 4}, {5, 6}, {7, 8}});
    const std::vector<float> targets{10, 1, 5, 6};
    std::vector<float> errors(4);
    ops.td_gradient(records.sample(), {}, targets.data(), errors.data(), q.view());
    EXPECT_THAT(errors, ElementsAre(-8, 2, 0, 1));
    const float expected[2][4] = {{0, 1, 0, 0.5}, {-4, 0, 0, 0}};
    EXPECT_EQ(largest_error(q.view(), [&](int i, int j) { return expected[i][j]; }), 0);
  });
}

/// Two transitions among three actions. The first could not take action 2.
Records two_masked_choices() {
  Spaces spaces = Spaces::vector(1, 3);
  spaces.masked = true;
  Records records(spaces, 2);
  records.write(0, records.layout.allowed_before, Mask::Word{0b011});
  records.write(1, records.layout.allowed_before, Mask::Word{0b111});
  records.write(1, records.layout.step, Step{.action = 2});
  records.picks = {0, 1};
  return records;
}

TEST(Ops, TheConservativePenaltyLowersAllowedActionsAndRaisesTheOneTaken) {
  const Records records = two_masked_choices();
  on_every_target([&](const Ops& ops) {
    // The softmaxes are (1/4, 3/4, 0) and (1/4, 1/4, 1/2), and the errors are 0 and 1.
    Buffer q = q_values({{0, std::log(3.0F), 99}, {0, 0, std::log(2.0F)}});
    const std::vector<float> targets{0, std::log(2.0F) - 1};
    std::vector<float> errors(2);
    ops.td_gradient(records.sample(), {.cql = 8}, targets.data(), errors.data(), q.view());
    const float expected[3][2] = {{-3, 1}, {3, 1}, {0, -2 + 1}};
    EXPECT_LT(largest_error(q.view(), [&](int i, int j) { return expected[i][j]; }), 1e-5);
  });
}

TEST(Ops, TheObjectivesGradientMatchesFiniteDifferences) {
  const Records records = two_masked_choices();
  const std::vector<float> weights{1, 0.25};
  Sample sample = records.sample();
  sample.weights = weights;
  for (const Loss loss : {Loss::squared, Loss::huber}) {
    const Objective objective{.unit = 2.5, .loss = loss, .cql = 0.7};
    const std::vector<std::vector<float>> values{{1, -2, 3}, {0.5, 4, -1}};
    const std::vector<float> targets{2, 6};
    const auto loss_if_moved = [&](Action moved, int i, double by) {
      const auto q = [&](Action a) {
        return (values[i][a] + (a == moved ? by : 0)) / objective.unit;
      };
      const double taken = q(i == 0 ? 0 : 2), error = taken - targets[i] / objective.unit;
      const double sum = std::exp(q(0)) + std::exp(q(1)) + (i == 0 ? 0 : std::exp(q(2)));
      const bool is_linear = loss == Loss::huber && std::abs(error) > 1;
      const double cost = is_linear ? 2 * std::abs(error) - 1 : error * error;
      return weights[i] * (cost + objective.cql * (std::log(sum) - taken)) / 2;
    };
    const auto slope = [&](Action a, int i) {
      return (loss_if_moved(a, i, 1e-4) - loss_if_moved(a, i, -1e-4)) / 2e-4;
    };
    on_every_target([&](const Ops& ops) {
      Buffer q = q_values(values);
      std::vector<float> errors(2);
      ops.td_gradient(sample, objective, targets.data(), errors.data(), q.view());
      EXPECT_LT(largest_error(q.view(), slope), 1e-5);
    });
  }
}

TEST(Ops, MunchausenTargetsHonourTheMasksOfBothStates) {
  Records records = two_masked_choices();
  records.write(0, records.layout.step, Step{0, {1, 0.5F}});
  records.write(0, records.layout.allowed, Mask::Word{0b110});
  records.write(1, records.layout.step, Step{2, {1, 0}});  // An end, where nothing is allowed.
  Buffer before = q_values({{5, 5, 99}, {5, 5, 5}}), next = q_values({{99, 4, 4}, {7, 7, 7}});
  const float log_2 = std::log(2.0F), log_3 = std::log(3.0F);
  on_every_target([&](const Ops& ops) {
    std::vector<float> targets(2);
    ops.munchausen_targets(records.sample(), {.temperature = 1, .share = 0.25, .lowest = -9},
                           before.view(), next.view(), next.view(), targets.data());
    EXPECT_FLOAT_EQ(targets[0], 1 - 0.25 * log_2 + 0.5 * (4 + log_2));
    EXPECT_FLOAT_EQ(targets[1], 1 - 0.25 * log_3);
  });
}

TEST(Ops, MoveTowardsGoesAShareOfTheWay) {
  on_every_target([](const Ops& ops) {
    AlignedVector<float> values(32, 10), goal(32, 20);
    ops.move_towards(values, goal.data(), 0.25);
    EXPECT_THAT(values, testing::Each(12.5));
  });
}

TEST(Adam, FollowsThePlainRule) {
  on_every_target([](const Ops& /*ops*/) {
    constexpr int size = 48;
    Random random;
    Adam adam(host(), size, 0.01);
    AlignedVector<float> parameters(size), gradient(size);
    std::vector<double> mean(size), square(size);
    for (int step = 1; step <= 20; ++step) {
      for (int i = 0; i < size; ++i) gradient[i] = random.uniform(-1, 1) * std::pow(10, 3 - i % 12);
      std::ranges::fill(parameters, 0);
      adam.step(parameters, gradient);
      for (int i = 0; i < size; ++i) {
        mean[i] = 0.9 * mean[i] + 0.1 * gradient[i];
        square[i] = 0.999 * square[i] + 0.001 * gradient[i] * gradient[i];
        const double move = mean[i] / (1 - std::pow(0.9, step)) /
                            std::sqrt(square[i] / (1 - std::pow(0.999, step)) + 1e-10);
        ASSERT_NEAR(parameters[i], -0.01 * move, 0.01 * 0.005);  // The root is approximate.
      }
    }
  });
}

}  // namespace
}  // namespace qlearn::nn
