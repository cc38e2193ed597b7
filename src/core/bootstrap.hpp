#pragma once

#include <span>
#include <vector>

namespace qlearn {

/// The mean without the lowest and the highest quarter, each rounded down to whole samples.
double interquartile_mean(std::vector<double> samples);

struct Interval {
  double low, high;
};

/// The interquartile mean's 95% interval, by the percentile bootstrap. It depends on the samples
/// alone, not on their order, and is infinite for one sample.
Interval bootstrap_interval(std::span<const double> samples);

}  // namespace qlearn
