#include "present/progress_bar.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "core/text.hpp"

namespace qlearn::present {
namespace {

constexpr std::string_view clear_line = "\r\033[K";

std::string line_of(const Progress& progress, std::string_view unit, double seconds) {
  constexpr int width = 20;
  std::string bar(width, ' ');
  if (progress.share_done) {
    std::fill_n(bar.begin(), static_cast<int>(std::min(*progress.share_done, 1.0) * width), '=');
  } else {
    bar.replace(static_cast<int>(seconds * 10) % (width - 2), 3, "===");  // The end is not known.
  }
  std::string line =
      fmt::format("[{}] {:.0f} s, {} {}", bar, seconds, with_commas(progress.steps), unit);
  if (progress.train_mean) line += fmt::format(", return {:.4g}", *progress.train_mean);
  if (progress.eval_mean) line += fmt::format(", greedy {:.4g}", *progress.eval_mean);
  return line;
}

}  // namespace

ProgressBar::~ProgressBar() {
  if (columns_ > 0 && shown_at_seconds_ > 0) stream_ << clear_line << std::flush;
}

void ProgressBar::show(const Progress& progress, std::string_view unit) {
  const double seconds =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  const double pause = columns_ > 0 ? 0.1 : std::clamp(shown_at_seconds_, 2.0, 60.0);
  if (seconds - shown_at_seconds_ < pause) return;
  shown_at_seconds_ = seconds;
  const std::string line = line_of(progress, unit, seconds);
  if (columns_ > 0) {
    stream_ << clear_line << line.substr(0, columns_ - 1) << std::flush;
  } else {
    stream_ << line.substr(line.find(']') + 2) << '\n' << std::flush;
  }
}

}  // namespace qlearn::present
