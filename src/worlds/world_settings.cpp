#include "worlds/world_settings.hpp"

#include <algorithm>
#include <span>
#include <vector>

#include <fmt/ranges.h>

#include "core/fail.hpp"
#include "core/fields.hpp"
#include "core/text.hpp"

namespace qlearn::worlds {

bool accept_only(std::initializer_list<std::string_view> used, std::string_view world,
                 const Settings& settings) {
  bool any = false;
  for (const Field& field : fields()) {
    if (field.group != Field::Group::world || !field.text(settings)) continue;
    any = true;
    if (std::ranges::contains(used, field.name)) continue;
    refuse("{} does not use {}. Leave it out{}{}", world, field.name,
           used.size() == 0 ? "" : "; this world takes ", fmt::join(std::span(used), ", "));
  }
  return any;
}

std::uint32_t state_named(std::string_view label, std::string_view role, std::string_view world,
                          const Spaces& spaces) {
  if (const auto state = spaces.find_state(label)) return static_cast<std::uint32_t>(*state);
  const std::vector<std::string_view> labels(spaces.state_labels.begin(),
                                             spaces.state_labels.end());
  refuse("the {} '{}' is not a state of {}, whose states run from '{}' to '{}'.{}", role, label,
         world, spaces.state_label(0), spaces.state_label(spaces.states - 1),
         did_you_mean(label, labels));
}

}  // namespace qlearn::worlds
