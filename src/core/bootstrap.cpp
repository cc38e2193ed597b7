#include "core/bootstrap.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "qlearn/random.hpp"

namespace qlearn {

double interquartile_mean(std::vector<double> samples) {
  std::ranges::sort(samples);
  const auto quarter = std::ssize(samples) / 4;
  const double sum = std::accumulate(samples.begin() + quarter, samples.end() - quarter, 0.0);
  return sum / static_cast<double>(std::ssize(samples) - 2 * quarter);
}

Interval bootstrap_interval(std::span<const double> samples) {
  if (samples.size() < 2) return {-HUGE_VAL, HUGE_VAL};
  std::vector sorted(samples.begin(), samples.end());
  std::ranges::sort(sorted);

  constexpr int resamples = 50'000;
  constexpr int tail = resamples / 40;
  Random random;
  std::vector<double> means(resamples), drawn(sorted.size());
  for (double& mean : means) {
    for (double& sample : drawn) sample = sorted[random.below(sorted.size())];
    mean = interquartile_mean(drawn);
  }
  std::ranges::sort(means);
  return {means[tail], means[resamples - 1 - tail]};
}

}  // namespace qlearn
