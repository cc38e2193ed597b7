#include <cmath>

#include "core/fail.hpp"
#include "present/export.hpp"
#include "present/sheet.hpp"
#include "tabular/table_policy.hpp"

namespace qlearn::present {
namespace {

/// Where bin `bin` of `bins` begins. The outer bins are open, so their outer edges are empty.
std::string edge(const tabular::RowIndex::Axis& axis, int bin, int bins) {
  if (bin == 0 || bin == bins) return "";
  const double x = (axis.low * (bins - bin) + axis.high * bin) / bins;
  return fmt::to_string(static_cast<float>(axis.squashed ? x / (1 - std::abs(x)) : x));
}

void write_bins(const tabular::TablePolicy& table, std::ostream& out) {
  const Spaces& spaces = table.spaces();
  const tabular::RowIndex& index = table.index();
  std::vector<std::string> cells;
  for (int i = 0; i < spaces.size; ++i) {
    for (const char* end : {"_from", "_to"}) cells.push_back(value_label(spaces, i) + end);
  }
  Sheet sheet(spaces, cells, out);
  for (State row = 0; row < index.rows(); ++row) {
    State key = table.key_of(row);
    for (int i = spaces.size - 1; i >= 0; --i) {
      const int bins = index.bins()[i];
      const auto bin = static_cast<int>(std::exchange(key, key / bins) % bins);
      cells[2 * i] = edge(index.axes()[i], bin, bins);
      cells[2 * i + 1] = edge(index.axes()[i], bin + 1, bins);
    }
    StateView view{.q = std::vector(spaces.actions, rules::no_value), .visits = table.visits(row)};
    if (const Action action = table.contents().actions[row]; action != table.no_action) {
      std::copy_n(table.row(row).values, spaces.actions, view.q.begin());
      view.action = action;
      view.value = view.q[action];
    }
    sheet.add(cells, view);
  }
}

}  // namespace

void write_csv(const Viewer& viewer, std::ostream& out) {
  constexpr State most_rows = 100'000'000;
  const Spaces& spaces = viewer.spaces();
  const auto* table = dynamic_cast<const tabular::TablePolicy*>(&viewer.policy());
  if (table != nullptr && spaces.size > 0) return write_bins(*table, out);
  if (spaces.kind == Spaces::Kind::image)
    refuse("a CSV cannot list images. Export this policy as onnx");
  if (table == nullptr && (spaces.kind != Spaces::Kind::finite || spaces.states > most_rows)) {
    refuse(
        "a network for {} has too many states to list in a CSV. Export it as onnx or c, or give "
        "'qlearn predict' a CSV of the states that you need",
        spaces.describe());
  }
  Sheet sheet(spaces, std::vector<std::string>{"state"}, out);
  for (State row = 0; row < (table != nullptr ? table->index().rows() : spaces.states); ++row) {
    const State state = table != nullptr ? table->key_of(row) : row;
    if (spaces.grid && spaces.grid->cells[state] == '#') continue;
    const StateView view = viewer.view(state);
    sheet.add({&view.label, 1}, view);
  }
}

}  // namespace qlearn::present
