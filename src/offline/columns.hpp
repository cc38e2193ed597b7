#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/csv.hpp"
#include "qlearn/results.hpp"

namespace qlearn::offline {

enum class Role : std::uint8_t {
  state,
  action,
  reward,
  next_state,
  terminated,
  truncated,
  episode,
  time,
  probability,
};
inline constexpr std::size_t role_count = 9;

/// Whether a column of this name would be taken for the role.
bool is_usual_name(std::string_view name, Role role);

/// Which of a log's columns holds what.
class Columns {
 public:
  /// Finds the header, if there is one, and leaves `csv` on it or else on the first row. `given` is
  /// the setting `columns`, which settles what the usual names do not.
  static Columns find(io::CsvReader& csv, std::string_view given);

  bool has_header() const { return has_header_; }
  std::size_t width() const { return names_.size(); }
  const std::string& name(std::size_t column) const { return names_[column]; }

  /// Only a state has several. A next state has one for each of the state's, or none.
  const std::vector<std::size_t>& all(Role role) const { return places_[index(role)]; }
  bool has(Role role) const { return !all(role).empty(); }
  std::size_t operator[](Role role) const { return all(role).front(); }
  bool is_given(Role role) const { return given_[index(role)]; }

  /// Whether the column of ends has a name like `done`, which is also used for time-outs.
  bool ends_may_be_cuts() const;
  /// Whether the time column counts an episode's steps.
  bool counts_steps() const;

  void describe(Reading& reading) const;

 private:
  Columns(std::span<const std::string_view> row, std::string_view given);

  static std::size_t index(Role role) { return static_cast<std::size_t>(role); }
  void take_given(std::string_view given);
  std::size_t column_named(std::string_view word) const;
  std::optional<std::size_t> free_column(std::string_view key) const;
  bool is_free(std::size_t column) const;
  void recognise(Role role);
  void recognise_state_parts();
  void match_next_state();
  void check_is_complete() const;

  std::vector<std::string> names_, keys_;
  std::array<std::vector<std::size_t>, role_count> places_;
  std::array<bool, role_count> given_{};
  bool has_header_ = true;
};

}  // namespace qlearn::offline
