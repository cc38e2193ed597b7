#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "run/training.hpp"

namespace qlearn::run {

/// The learning curve. Its rows thin out as the run goes on, so that its size does not depend on
/// how fast the world is, and where they fall does not depend on how long the run will be.
class Metrics {
 public:
  std::int64_t next_due() const { return next_due_; }
  /// Adds a row, or fills in the score of the row that is there for this step.
  void record(const Training& training, std::optional<double> eval_mean = {});

  /// The mean return of the latest episodes, and of the latest evaluation.
  std::optional<double> train_mean() const;
  std::optional<double> eval_mean() const;

  std::size_t rows() const { return rows_.size(); }
  /// The header, and the rows from `first` on.
  std::string csv(std::size_t first = 0) const;
  void keep(Archive& archive);

 private:
  struct Row {
    Totals totals;
    LearnerStats stats;
    Witness::Predictions predictions;
    double eval_mean;  ///< NaN if there was no evaluation.
  };

  std::vector<Row> rows_;
  std::int64_t next_due_ = 10;
};

}  // namespace qlearn::run
