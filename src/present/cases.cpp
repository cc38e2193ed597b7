#include "present/cases.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "offline/cells.hpp"
#include "offline/columns.hpp"
#include "offline/encoder.hpp"
#include "present/sheet.hpp"

namespace qlearn::present {
namespace {

/// Reads the cases in a table's rows, from the columns that the log had its states in.
class CaseRows {
 public:
  CaseRows(const Spaces& spaces, io::CsvReader& csv)
      : spaces_(spaces),
        csv_(csv),
        encoder_(spaces),
        header_(csv.cells().begin(), csv.cells().end()) {
    for (const Feature& feature : spaces.features) {
      if (feature.place <= 0) names_.push_back(feature.column);
    }
    for (const std::string& name : names_) {
      if (const auto column = find(name)) columns_.push_back(*column);
    }
    if (columns_.size() < names_.size()) find_by_position();
  }

  bool has_header() const { return has_header_; }
  const std::vector<std::string>& header() const { return header_; }

  /// The present row's case. Its `cells` are filled for writing out again.
  offline::Case read(std::vector<std::string>& cells) {
    copy_row(csv_, header_.size(), cells);
    std::vector<std::string> parts;
    std::vector<std::string_view> pieces;
    for (std::size_t next = 0, column = 0; const Feature& feature : spaces_.features) {
      if (feature.place <= 0) column = columns_[next++];
      const bool is_amount = spaces_.size > 0 && feature.categories.empty();
      if (feature.place == 0) pieces = split_cell(column, &feature);
      if (feature.place < 0 && is_amount && !offline::is_missing(cells[column])) {
        const double number =
            csv_.number(column, fmt::format("cell in column '{}'", header_[column]));
        if (to_number(cells[column]) != number) cells[column] = fmt::to_string(number);
      }
      parts.emplace_back(feature.place < 0 ? cells[column] : pieces[feature.place]);
    }
    try {
      return encoder_.encode(parts);
    } catch (const InputError& error) {
      refuse("{}: {}", csv_.where(), error.what());
    }
  }

 private:
  std::vector<std::string_view> split_cell(std::size_t column, const Feature* first) const {
    const Feature* end = std::find_if(first + 1, std::to_address(spaces_.features.end()),
                                      [](const Feature& feature) { return feature.place <= 0; });
    std::vector<std::string_view> pieces;
    if (!offline::split_vector(csv_.cell(column), pieces) || std::ssize(pieces) != end - first) {
      refuse("{}, column '{}': '{}' must be {} numbers in brackets, as in the log", csv_.where(),
             io::excerpt(header_[column]), io::excerpt(csv_.cell(column)), end - first);
    }
    return pieces;
  }

  std::optional<std::size_t> find(const std::string& name) const {
    const auto only_one = [&](const auto& fits) -> std::optional<std::size_t> {
      const auto count = std::ranges::count_if(header_, fits);
      if (count > 1) refuse("{}: two columns could be '{}'. Rename one", csv_.where(), name);
      if (count == 0) return std::nullopt;
      return std::ranges::find_if(header_, fits) - header_.begin();
    };
    // A log with no header has positions for names, which a row of numbers could match by chance.
    const auto named = to_integer(name) ? std::nullopt : only_one([&](const std::string& heading) {
      return offline::name_key(heading) == offline::name_key(name);
    });
    if (named || names_.size() > 1) return named;
    return only_one(
        [](auto& heading) { return offline::is_usual_name(heading, offline::Role::state); });
  }

  /// With no names to go by, the table must hold states and nothing else, from its first row on.
  void find_by_position() {
    const auto missing = std::ranges::find_if(names_, [&](auto& name) { return !find(name); });
    const std::string fault =
        fmt::format("{}: there is no column '{}'. A case needs {}, under a header with these names",
                    csv_.where(), to_integer(*missing) && names_.size() == 1 ? "state" : *missing,
                    fmt::join(names_, ", "));
    if (header_.size() != names_.size() || !columns_.empty()) throw InputError(fault);
    for (std::size_t i = 0; i < names_.size(); ++i) columns_.push_back(i);
    header_ = names_;
    has_header_ = false;
    std::vector<std::string> cells;
    try {
      if (read(cells).observation()) return;
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): it is a header of other names.
    }
    throw InputError(fault);
  }

  const Spaces& spaces_;
  io::CsvReader& csv_;
  offline::Encoder encoder_;
  std::vector<std::string> header_, names_;
  std::vector<std::size_t> columns_;  ///< One for each of `names_`.
  bool has_header_ = true;
};

}  // namespace

Predicted predict_cases(const Viewer& viewer, io::CsvReader& csv, std::ostream& out) {
  CaseRows rows(viewer.spaces(), csv);
  Sheet sheet(viewer.spaces(), rows.header(), out, Sheet::Notes::with);
  Predicted count;
  std::vector<std::string> cells;
  for (bool more = !rows.has_header() || csv.next(); more && out; more = csv.next()) {
    const offline::Case found = rows.read(cells);
    const StateView view = viewer.view("", found);
    sheet.add(cells, view);
    ++count.rows;
    count.no_data += view.value ? 0 : 1;
    count.outside += view.value && found.is_outside ? 1 : 0;
  }
  return count;
}

}  // namespace qlearn::present
