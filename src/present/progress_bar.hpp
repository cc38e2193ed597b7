#pragma once

#include <chrono>
#include <ostream>
#include <string_view>

#include "qlearn/results.hpp"

namespace qlearn::present {

/// One line that redraws itself on a terminal. Elsewhere, lines that grow ever rarer.
class ProgressBar {
 public:
  /// `columns` is the terminal's width, or 0 if the stream is not a terminal.
  ProgressBar(std::ostream& stream, int columns) : stream_(stream), columns_(columns) {}
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  void show(const Progress& progress, std::string_view unit = "steps");

 private:
  std::ostream& stream_;
  int columns_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  double shown_at_seconds_ = 0;
};

}  // namespace qlearn::present
