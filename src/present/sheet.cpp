#include "present/sheet.hpp"

#include <cmath>
#include <set>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "io/csv.hpp"

namespace qlearn::present {
namespace {

/// A spreadsheet would take -inf for a formula.
std::string number_cell(std::optional<float> number) {
  return number && std::isfinite(*number) ? fmt::to_string(*number) : "";
}

}  // namespace

Sheet::Sheet(const Spaces& spaces, std::span<const std::string> names, std::ostream& out,
             Notes notes)
    : out_(out), notes_(notes) {
  std::set<std::string> taken;
  for (const std::string& name : names) taken.insert(lowercase(name));
  std::string header;
  const auto add_column = [&](std::string name) {
    while (taken.contains(lowercase(name))) name.insert(0, "policy_");
    header += (header.empty() ? "" : ",") + io::csv_cell(name);
  };
  add_column("action");
  add_column("value");
  for (Action a = 0; a < spaces.actions; ++a) {
    add_column("q_" + spaces.action_label(a));
    action_cells_.push_back(io::csv_cell(spaces.action_label(a)));
  }
  add_column("support");
  if (notes == Notes::with) add_column("note");
  write(names, header);
}

void Sheet::add(std::span<const std::string> cells, const StateView& view) {
  std::string rest = view.action  ? action_cells_[*view.action]
                     : view.value ? "end state"
                                  : "no data";
  rest += ',' + number_cell(view.value) + ',';
  for (const float q : view.q) rest += number_cell(q) + ',';
  if (!view.value || view.visits > 0) rest += fmt::to_string(view.visits);
  if (notes_ == Notes::with) rest += ',' + io::csv_cell(view.doubts);
  write(cells, rest);
}

void Sheet::write(std::span<const std::string> cells, const std::string& rest) {
  for (const std::string& cell : cells) out_ << io::csv_cell(cell) << ',';
  out_ << rest << '\n';
}

void copy_row(const io::CsvReader& csv, std::size_t width, std::vector<std::string>& cells) {
  if (csv.cells().size() > width) {
    refuse("{}: this row has {} cells, but the first has {}. Put quotes around a cell with a comma",
           csv.where(), csv.cells().size(), width);
  }
  cells.resize(width);
  for (std::size_t i = 0; i < cells.size(); ++i) cells[i] = csv.cell(i);
}

std::string value_label(const Spaces& spaces, int index) {
  return spaces.value_labels.empty() ? fmt::format("state_{}", index) : spaces.value_labels[index];
}

}  // namespace qlearn::present
