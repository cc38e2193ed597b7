#pragma once

#include <cstdint>
#include <ostream>
#include <span>
#include <string>
#include <vector>

#include "io/csv.hpp"
#include "present/states.hpp"

namespace qlearn::present {

/// Writes a CSV whose rows begin with the caller's cells, and end in what a policy makes of a
/// state: its action, value, Q values and support.
class Sheet {
 public:
  enum class Notes : std::uint8_t { without, with };

  /// Writes the header. `names` are those of the caller's cells.
  Sheet(const Spaces& spaces, std::span<const std::string> names, std::ostream& out,
        Notes notes = Notes::without);

  void add(std::span<const std::string> cells, const StateView& view);

 private:
  void write(std::span<const std::string> cells, const std::string& rest);

  std::vector<std::string> action_cells_;
  std::ostream& out_;
  Notes notes_;
};

/// The cells of the present row, in a table of this width.
void copy_row(const io::CsvReader& csv, std::size_t width, std::vector<std::string>& cells);

/// What a column for one of a vector's numbers is called.
std::string value_label(const Spaces& spaces, int index);

}  // namespace qlearn::present
