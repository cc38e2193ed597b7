#include "present/report.hpp"

#include "core/fail.hpp"
#include "core/fields.hpp"
#include "present/report_parts.hpp"

namespace qlearn::present {
namespace {

/// Shared among a page's runs. For one run they keep the page under 5 MB.
constexpr std::size_t most_frame_values = 250'000;
constexpr std::size_t most_state_bytes = 4'000'000;

Json result_of(std::string_view text) {
  if (text.empty()) return Json::object();
  const auto keeps = [](int depth, Json::parse_event_t event, const Json& parsed) {
    if (depth > 8) refuse("its result.json is nested too deeply");
    return event != Json::parse_event_t::key || depth > 1 || parsed != "trace";
  };
  Json result = Json::parse(text, keeps, false);
  if (!result.is_object()) refuse("its result.json is damaged");
  return result;
}

Json settings_of(const Run& run) {
  Json settings = Json::object();
  for (const Field& field : fields()) {
    if (const auto text = field.text(run.settings)) settings[std::string(field.name)] = *text;
  }
  return settings;
}

Json outline_of(const Run& run) {
  return {{"world", run.world},
          {"spaces", run.policy->spaces().describe()},
          {"settings", settings_of(run)},
          {"result", result_of(run.records.result)},
          {"curves", curves_of(run.records.metrics)}};
}

/// With no "<" in it, no label can close the element that holds it.
std::string as_inert_text(const Json& json) {
  std::string text;
  for (const char c : json.dump(-1, ' ', false, Json::error_handler_t::replace))
    c == '<' ? text += "\\u003c" : text += c;
  return text;
}

}  // namespace

std::string report(std::span<const Run> runs,
                   const std::function<std::shared_ptr<const Model>(const Run&)>& model_of) {
  Json all = Json::array();
  std::size_t state_bytes = 0;
  for (const Run& run : runs) try {
      Json& one = all.emplace_back(outline_of(run));
      if (state_bytes >= most_state_bytes) continue;
      const auto model = model_of(run);
      const Viewer viewer(*run.policy, model.get());
      Json map = map_of(viewer, run.records.history, most_frame_values / runs.size());
      one["states"] = {{"list", map.is_null() ? list_of(viewer) : Json()},
                       {"map", std::move(map)},
                       {"coverage", coverage_of(*run.policy)}};
      state_bytes += as_inert_text(one["states"]).size();
    } catch (const InputError& error) {
      refuse("cannot report on {}: {}. A report can do without that file",
             run.settings.out.value_or(run.world), error.what());
    }
  constexpr std::string_view gap = "{{runs}}";
  std::string page = report_page;
  return page.replace(page.find(gap), gap.size(), as_inert_text(all));
}

}  // namespace qlearn::present
