#include "core/fields.hpp"

#include <algorithm>
#include <bit>

#include "core/fail.hpp"
#include "core/spelling.hpp"
#include "core/text.hpp"

namespace qlearn {
namespace {

template <class T>
void check_range(const Field& field, const T& value) {
  const auto [low, high] = field.range;
  for (const double number : Spelling<T>::numbers(value)) {
    if (number >= low && number <= high) continue;
    if (number < low && high >= 1e18) {
      refuse("{} must be at least {:g}, not {}", field.name, low, number);
    }
    refuse("{} must be between {:.10g} and {:.10g}, not {}", field.name, low, high, number);
  }
}

/// Why the algorithm or explorer that is set has no use for a field; empty if it has one.
std::string why_unused(const Field& field, const Settings& settings) {
  if (settings.algo && (field.used_by & only(*settings.algo)) == 0) {
    const auto user = static_cast<Algo>(std::countr_zero(field.used_by));
    return fmt::format("algo {} does not use {}. Leave it out, or choose an algo such as {}",
                       name_of(*settings.algo), field.name, name_of(user));
  }
  const auto needs = [&](std::string_view name, Explore explore) {
    return field.name == name && settings.explore && settings.explore != explore;
  };
  if (needs("epsilon", Explore::epsilon) || needs("boltzmann_k", Explore::boltzmann)) {
    return fmt::format("explore {} does not use {}. Leave one of them out",
                       name_of(*settings.explore), field.name);
  }
  return {};
}

}  // namespace

std::string Field::flag() const {
  std::string spelled = "--" + std::string(name);
  std::ranges::replace(spelled, '_', '-');
  return spelled;
}

std::optional<std::string> Field::text(const Settings& settings) const {
  return std::visit(
      [&]<class T>(std::optional<T> Settings::* slot) -> std::optional<std::string> {
        if (!(settings.*slot)) return std::nullopt;
        return Spelling<T>::print(*(settings.*slot));
      },
      member);
}

void Field::read(Settings& settings, std::string_view text) const {
  std::visit(
      [&]<class T>(std::optional<T> Settings::* slot) {
        const auto value = Spelling<T>::parse(trim(text));
        if (!value) refuse("{} must be {}, not '{}'", name, Spelling<T>::form(), text);
        check_range(*this, *value);
        settings.*slot = value;
      },
      member);
}

void Field::clear(Settings& settings) const {
  std::visit([&](auto slot) { (settings.*slot).reset(); }, member);
}

void Settings::set(std::string_view name, std::string_view text) {
  find_field(name).read(*this, text);
}

const Field& find_field(std::string_view name) {
  std::string key = lowercase(name);
  std::ranges::replace(key, '-', '_');
  std::vector<std::string_view> names;
  for (const Field& field : fields()) {
    if (field.name == key) return field;
    names.push_back(field.name);
  }
  refuse("there is no setting '{}'.{}", name, did_you_mean(key, names));
}

void check(const Settings& settings) {
  for (const Field& field : fields()) {
    std::visit(
        [&](auto slot) {
          if (!(settings.*slot)) return;
          check_range(field, *(settings.*slot));
          if (const auto reason = why_unused(field, settings); !reason.empty())
            refuse("{}", reason);
        },
        field.member);
  }
}

Settings with_defaults(Settings settings) {
  for (const Field& field : fields()) {
    if (!field.fallback.empty() && !field.text(settings) && why_unused(field, settings).empty()) {
      field.read(settings, field.fallback);
    }
  }
  return settings;
}

Settings overlay(Settings base, const Settings& top) {
  for (const Field& field : fields()) {
    std::visit(
        [&](auto slot) {
          if (top.*slot) base.*slot = top.*slot;
        },
        field.member);
  }
  return base;
}

}  // namespace qlearn
