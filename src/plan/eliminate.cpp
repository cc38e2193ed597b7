#include "plan/eliminate.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace qlearn::plan {
namespace {

constexpr double most_cells = 32e6;  // 256 MB

/// The weights near the diagonal, and three sums for each row.
class Band {
 public:
  struct Sums {
    double reward, steps, leak;

    void add(double share, const Sums& other) {
      reward += share * other.reward;
      steps += share * other.steps;
      leak += share * other.leak;
    }
  };

  explicit Band(const Problem& problem)
      : sums(problem.states()),
        back_(problem.reach_back),
        ahead_(problem.reach_ahead),
        cells_(sums.size() * (back_ + 1 + ahead_)) {}

  double& at(std::size_t row, std::size_t column) {
    return cells_[row * (back_ + ahead_) + back_ + column];
  }

  /// A row's weights on later states.
  std::span<double> ahead(std::size_t row) {
    return {&at(row, row) + 1, std::min(ahead_, sums.size() - 1 - row)};
  }

  /// One past the last row that can have a weight in `column`.
  std::size_t end_of(std::size_t column) const { return std::min(sums.size(), column + back_ + 1); }

  std::vector<Sums> sums;

 private:
  std::size_t back_, ahead_;
  std::vector<double> cells_;
};

}  // namespace

double elimination_cost(const Problem& problem) {
  const double back = problem.reach_back;
  const double ahead = problem.reach_ahead;
  const double cells = problem.states() * (back + 1 + ahead);
  if (cells > most_cells) return infinity;
  return cells + problem.states() * back * ahead / 4;  // Dense loops run in vector registers.
}

double eliminate(const Problem& problem, std::span<const std::uint32_t> policy,
                 std::span<double> values) {
  const Rows& choices = problem.choices;
  Band band(problem);
  for (std::uint32_t state = 0; state < problem.states(); ++state) {
    const std::uint32_t row = policy[state];
    band.sums[state] = {choices.reward[row], 1, choices.leak[row]};
    for (std::uint32_t i = choices.first[row]; i < choices.first[row + 1]; ++i) {
      band.at(state, choices.next[i]) += choices.weight[i];
    }
  }

  for (std::uint32_t state = 0; state < problem.states(); ++state) {
    // The pivot is the chance of not coming back. Adding it up, as Grassmann, Taksar and Heyman do,
    // keeps every digit however rare an end is.
    const std::span<double> ahead = band.ahead(state);
    Band::Sums& sums = band.sums[state];
    const double pivot = std::accumulate(ahead.begin(), ahead.end(), sums.leak);
    if (pivot == 0 && sums.reward > 0) throw PaysForEver{problem.order[state]};
    if (pivot == 0) return infinity;
    for (double& weight : ahead) weight /= pivot;
    sums = {sums.reward / pivot, sums.steps / pivot, sums.leak / pivot};

    for (std::size_t row = state + 1; row < band.end_of(state); ++row) {
      const double share = band.at(row, state);
      if (share == 0) continue;
      double* into = &band.at(row, state + 1);
      for (std::size_t i = 0; i < ahead.size(); ++i) into[i] += share * ahead[i];
      band.sums[row].add(share, sums);
    }
  }

  double most_steps = 0;
  for (std::uint32_t state = problem.states(); state-- > 0;) {
    Band::Sums sums = band.sums[state];
    for (std::size_t later = state; const double weight : band.ahead(state)) {
      sums.add(weight, band.sums[++later]);
    }
    band.sums[state] = sums;
    if (!std::isfinite(sums.reward + sums.steps)) return infinity;
    values[state] = sums.reward;
    most_steps = std::max(most_steps, sums.steps);
  }
  return most_steps;
}

}  // namespace qlearn::plan
