#include "run/settings_file.hpp"

#include <sstream>
#include <vector>

#include <fmt/ranges.h>

#include "core/fail.hpp"
#include "core/fields.hpp"
#include "core/text.hpp"
#include "io/files.hpp"
#include "io/toml.hpp"

namespace qlearn::run {
namespace {

constexpr std::size_t largest_file = 1U << 16U;

std::string text_of_scalar(const toml::node& node) {
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* flag = node.as_boolean()) return fmt::to_string(flag->get());
  if (const auto* whole = node.as_integer()) return fmt::to_string(whole->get());
  if (const auto* number = node.as_floating_point()) return fmt::to_string(number->get());
  refuse("a setting is a number, a text, true, false or a list of numbers, outside any [section]");
}

/// A value as the command line would spell it.
std::string text_of(const toml::node& node) {
  const toml::array* list = node.as_array();
  if (list == nullptr) return text_of_scalar(node);
  std::vector<std::string> items;
  for (const toml::node& item : *list) items.push_back(text_of_scalar(item));
  return items.empty() ? "none" : fmt::format("{}", fmt::join(items, ","));
}

std::string quoted(const std::string& text) {
  std::ostringstream stream;
  stream << toml::toml_formatter(toml::value(text), toml::format_flags::allow_unicode_strings);
  return stream.str();
}

}  // namespace

SettingsFile SettingsFile::parse(std::string_view text, std::string_view name) {
  const toml::table table = io::parse_toml(text, name);
  SettingsFile file;
  for (const auto& [key, node] : table) {
    try {
      const std::string value = text_of(node);
      if (lowercase(key) == "world") {
        file.world = value;
        continue;
      }
      const Field& field = find_field(key);
      if (field.text(file.settings)) refuse("{} is set twice", field.name);
      field.read(file.settings, value);
    } catch (const InputError& error) {
      refuse("{}:{}: {}", name, node.source().begin.line, error.what());
    }
  }
  return file;
}

SettingsFile SettingsFile::read(const std::filesystem::path& path) {
  return parse(io::read_file(path, largest_file), path.string());
}

std::string SettingsFile::toml() const {
  std::string lines = fmt::format("world = {}\n", quoted(world));
  for (const Field& field : fields()) {
    const auto text = field.text(settings);
    if (!text) continue;
    const bool is_bare = field.holds<bool>() || field.holds<std::int64_t>() ||
                         (!field.holds<std::string>() && to_number(*text));
    lines += fmt::format("{} = {}\n", field.name, is_bare ? *text : quoted(*text));
  }
  return lines;
}

}  // namespace qlearn::run
