#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "offline/columns.hpp"
#include "offline/dictionary.hpp"
#include "offline/table.hpp"
#include "qlearn/spaces.hpp"

namespace qlearn::offline {

inline constexpr std::uint32_t no_state = -1;

/// Numbers a log's distinct states, and learns which of their parts are amounts.
class States {
 public:
  /// `table` is at its first row. `categorical` is the setting, or empty.
  States(Table& table, std::string_view categorical);

  /// The state, or the next state, of the table's present row; `no_state` if its cells are empty.
  std::uint32_t read(Table& table, Role role) {
    if (!is_one_label_) return read_parts(table, role);
    const std::uint32_t state = table.label(table.columns()[role], parts_[0].labels);
    if (state >= count_) add_label(state);
    return state == missing_ ? no_state : state;
  }

  /// Every part begins as a category. This tells whether the labels so far show one to be an
  /// amount. All states are then forgotten, and the log must be read again.
  bool reconsider();

  struct Finished {
    Spaces spaces;                     ///< Still without actions.
    std::vector<float> inputs;         ///< Each state's observation, if those are vectors.
    std::vector<std::uint32_t> ranks;  ///< Each state's number in `spaces`.
  };
  /// Sorts the states, so that nothing depends on the order of the rows.
  Finished finish(Reading& reading, std::vector<Warning>& warnings) const;

 private:
  struct Part {
    Feature feature;
    bool is_amount = false;
    bool is_category = false;  ///< The user has said so.
    Dictionary labels;
  };

  void apply(std::string_view categorical);
  bool looks_like_amounts(const Part& part) const;
  void add_label(std::uint32_t state);
  std::uint32_t read_parts(Table& table, Role role);
  float read_part(Table& table, std::size_t column, std::string_view text, Part& part) const;
  Spaces table_spaces(std::span<const float> cells) const;
  Spaces network_spaces(std::span<const float> cells) const;

  std::vector<Part> parts_;
  std::vector<std::size_t> widths_;  ///< Of each column's vectors; 0 for single values.
  bool has_list_ = false;  ///< The user has listed the categories, so other numbers are amounts.
  bool is_one_label_ = false;

  std::uint32_t count_ = 0, missing_ = no_state;
  std::vector<float> cells_;  ///< For each state and part, its amount or its label's number.
  DigestMap<std::uint32_t> numbers_;
  std::vector<std::string_view> pieces_;
};

}  // namespace qlearn::offline
