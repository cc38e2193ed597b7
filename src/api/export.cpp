#include "present/export.hpp"

#include "api/worlds.hpp"
#include "core/fail.hpp"
#include "io/files.hpp"
#include "present/predict.hpp"
#include "present/report.hpp"
#include "qlearn/verbs.hpp"

namespace qlearn {

void export_policy(const Run& run, Format format, const std::filesystem::path& file) {
  io::write_new_file(file, [&](std::ostream& out) {
    switch (format) {
      case Format::csv:
        return present::write_csv({*run.policy, api::model_of(run).get()}, out);
      case Format::onnx:
        return present::write_onnx(*run.policy, out);
      case Format::c:
        return present::write_c_header(*run.policy, file.stem().string(), out);
    }
  });
}

std::string report(std::span<const Run> runs) {
  if (runs.empty()) refuse("a report needs at least one run");
  return present::report(runs, api::model_of);
}

Predicted predict(const Run& run, const std::filesystem::path& states, std::ostream& out) {
  if (run.policy->spaces().kind == Spaces::Kind::image) {
    refuse("this policy is for images, which a CSV cannot hold. Use act in Python, or export onnx");
  }
  io::CsvReader csv(states);
  return present::predict({*run.policy, api::model_of(run).get()}, csv, out);
}

}  // namespace qlearn
