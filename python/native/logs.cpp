#include "logs.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "present/assessment.hpp"
#include "present/states.hpp"
#include "qlearn/qlearn.hpp"
#include "run/result_json.hpp"
#include "worlds.hpp"

namespace qlearn::python {
namespace {

Order check_signals(const Progress& /*progress*/) {
  const nb::gil_scoped_acquire locked;
  if (PyErr_CheckSignals() != 0) nb::raise_python_error();
  return Order::go_on;
}

/// The assessment as JSON, and as the command line prints it.
nb::tuple report(const std::string& json, const Assessment& assessment, const Run& run) {
  return nb::make_tuple(json, present::summary(assessment.log) + '\n' +
                                  present::summary(assessment, run.policy->spaces()));
}

nb::tuple fit_log(const std::string& name, nb::handle csv, const nb::dict& texts) {
  const LogSource log{name, to_csv(csv)};
  const Settings settings = to_settings(texts);
  const Fitted fitted = [&] {
    const nb::gil_scoped_release unlocked;
    return fit(log, settings, check_signals);
  }();
  return nb::make_tuple(Agent(fitted.run),
                        report(run::to_json(fitted), fitted.assessment, fitted.run));
}

nb::tuple assess_agent(const Agent& agent, const std::string& name, nb::handle csv,
                       const nb::dict& texts) {
  const LogSource log{name, to_csv(csv)};
  const Settings settings = to_settings(texts);
  const Run run = agent.run();
  const Assessment assessment = [&] {
    const nb::gil_scoped_release unlocked;
    return assess(run, log, settings, check_signals);
  }();
  return report(run::to_json(assessment), assessment, run);
}

class Cases {
 public:
  explicit Cases(const Agent& agent) : policy_(agent.policy()), encoder_(policy_->spaces()) {}

  std::vector<std::string> columns() const {
    std::vector<std::string> names;
    for (const Feature& feature : policy_->spaces().features) {
      if (feature.place <= 0) names.push_back(feature.column);
    }
    return names;
  }

  nb::tuple look_up(const std::vector<std::string>& parts) const {
    const auto view = present::Viewer(*policy_, nullptr).view("", encoder_.encode(parts));
    return nb::make_tuple(view.q, view.action, view.doubts);
  }

 private:
  std::shared_ptr<const Policy> policy_;
  offline::Encoder encoder_;
};

}  // namespace

std::optional<std::string> to_csv(nb::handle csv) {
  if (csv.is_none()) return std::nullopt;
  const auto bytes = nb::cast<nb::bytes>(csv);
  return std::string(bytes.c_str(), bytes.size());
}

void bind_logs(nb::module_& module) {
  const auto any = nb::arg().none();
  module.def("fit", fit_log, nb::arg(), any, nb::arg());
  module.def("assess", assess_agent, nb::arg(), nb::arg(), any, nb::arg());
  nb::class_<Cases>(module, "Cases")
      .def(nb::init<const Agent&>())
      .def("columns", &Cases::columns)
      .def("look_up", &Cases::look_up);
}

}  // namespace qlearn::python
