#include "tabular/trace.hpp"

#include <fmt/format.h>

namespace qlearn::tabular {
namespace {

/// Adding zero turns -0 into 0.
std::string digits_of(float number) {
  return fmt::format("{:.6g}", number + 0.0F);
}

std::string operand(float number) {
  return number < 0 ? '(' + digits_of(number) + ')' : digits_of(number);
}

std::string arithmetic(const Trace::Update& update, float gamma) {
  const Backup& backup = update.backup;
  // As in the textbook, an end is a state that is worth nothing.
  const std::string target = fmt::format("{} + {} × {}", digits_of(backup.reward), digits_of(gamma),
                                         operand(backup.discount == 0 ? 0 : backup.next_value));
  if (update.alpha == 1) return fmt::format("{} = {}", target, digits_of(update.after));
  return fmt::format("{0} + {1} × ({2} − {3}) = {4}  [α {1}, TD error {5:.5g}]",
                     digits_of(update.before), digits_of(update.alpha), target,
                     operand(update.before), digits_of(update.after),
                     backup.target() - update.before);
}

}  // namespace

void Trace::add(const Update& update) {
  --room_;
  updates_.push_back(update);
}

std::vector<std::string> Trace::lines(
    float gamma, const std::function<std::string(std::size_t)>& name_of) const {
  std::vector<std::string> lines;
  for (const Update& update : updates_) {
    lines.push_back(fmt::format("Q{}({}) ← {}",
                                update.estimate == 0 ? "" : std::to_string(update.estimate),
                                name_of(update.cell), arithmetic(update, gamma)));
  }
  return lines;
}

void Trace::keep(Archive& archive) {
  archive("room", room_);
  archive.resizable("updates", updates_);
}

}  // namespace qlearn::tabular
