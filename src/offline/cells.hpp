#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "qlearn/error.hpp"

/// What the text in a log's cells means.
namespace qlearn::offline {

/// A fault in one cell. Whoever catches it knows the row and the column.
class BadCell : public InputError {
 public:
  using InputError::InputError;
};

inline constexpr std::string_view missing_label = "(missing)";

/// One spelling for all the ways that a column's name is typed: Pole Angle is pole_angle.
std::string name_key(std::string_view name);

/// A label as it is shown: 3.0 is 3, and an empty cell is `missing_label`.
std::string plain_label(std::string_view cell);
/// One spelling for all the ways that a label is typed or saved: Low is low, and True is 1.
std::string label_key(std::string_view cell);
/// The label of a state with several parts.
std::string joined_label(std::span<const std::string> parts);

/// Whether a cell says that it has no amount: empty, NA, NaN, null and the like.
bool is_missing(std::string_view cell);
/// Nothing unless the cell says true or false, in any usual way. An empty cell is false.
std::optional<bool> to_flag(std::string_view cell);

/// Cuts up a vector, written as [0.1, 0.2], as a tuple, or as NumPy or PyTorch prints it.
/// False if the cell holds no vector.
bool split_vector(std::string_view cell, std::vector<std::string_view>& parts);

}  // namespace qlearn::offline
