#pragma once

#include <optional>
#include <string_view>

namespace qlearn::io {

/// How one table writes its numbers: 1234.5, 1234,5, 1,234.5 or 1.234,5; also 25% and 1/3.
class NumberStyle {
 public:
  explicit NumberStyle(char separator = ',') : separator_(separator) {}

  /// Notes the decimal mark, if this number leaves no doubt about it.
  void learn_from(std::string_view text);

  /// Whether `text` is like 1,234, and the numbers so far do not say what its mark means.
  bool is_ambiguous(std::string_view text) const;

  /// Whether the numbers so far show that a point begins the decimals, and nothing else does.
  bool has_decimal_points() const { return points_ && !commas_; }

  std::optional<double> read(std::string_view text) const;

 private:
  std::optional<double> read_decimal(std::string_view text) const;

  char separator_;
  bool points_ = false;
  bool commas_ = false;
};

}  // namespace qlearn::io
