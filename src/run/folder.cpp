#include "run/folder.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cstring>

#include "core/fail.hpp"
#include "core/memory.hpp"
#include "io/files.hpp"
#include "run/policy_file.hpp"
#include "run/sealed_file.hpp"

namespace qlearn::run {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view settings_name = "settings.toml";
constexpr std::string_view policy_name = "policy.safetensors";
constexpr std::string_view checkpoint_name = "checkpoint.safetensors";
constexpr std::array record_files{std::pair{"metrics.csv", &Records::metrics},
                                  std::pair{"history.safetensors", &Records::history},
                                  std::pair{"result.json", &Records::result}};

/// False if it was there already.
bool create(const fs::path& path) {
  std::error_code error;
  const bool is_new = fs::create_directories(path, error);
  if (error) refuse("cannot create the folder {}: {}", path.string(), error.message());
  return is_new;
}

/// A write that was cut off leaves a partial file, which holds nothing of worth.
bool holds_anything(const fs::path& folder) {
  return std::ranges::any_of(fs::directory_iterator(folder), [](const fs::directory_entry& entry) {
    return entry.path().filename() != std::string(settings_name) + ".partial";
  });
}

}  // namespace

fs::path created(fs::path folder) {
  create(folder);
  return folder;
}

void check_is_vacant(const fs::path& folder) {
  std::error_code unreadable;
  if (fs::is_directory(folder, unreadable) && holds_anything(folder)) {
    refuse("{} is not empty, and nothing is ever overwritten. Choose another folder{}",
           folder.string(), has_checkpoint(folder) ? ", or continue that run with --resume" : "");
  }
}

Folder::Folder(const fs::path& path, Use use) : path_(path), lock_(created(path)) {
  if (use == Use::create) check_is_vacant(path);
}

void Folder::write_settings(const Run& run) const {
  SettingsFile file{run.world, run.settings};
  file.settings.out = std::nullopt;
  file.settings.resume = std::nullopt;
  file.settings.record = std::nullopt;
  file.settings.threads = std::nullopt;
  file.settings.ray = std::nullopt;
  io::write_file(path_ / settings_name, file.toml());
}

void Folder::write_policy(const Policy& policy) const {
  const auto* stored = dynamic_cast<const StoredPolicy*>(&policy);
  if (stored == nullptr) refuse("only a policy that qlearn made can be saved");
  const auto bytes = policy_bytes(*stored);
  io::write_file(path_ / policy_name, {reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

void Folder::write_records(const Records& records) const {
  for (const auto& [name, content] : record_files) {
    if (!(records.*content).empty()) io::write_file(path_ / name, records.*content);
  }
}

void Folder::write(const Run& run) const {
  write_settings(run);
  write_policy(*run.policy);
  write_records(run.records);
}

void Folder::write_checkpoint(const Archive& archive) const {
  io::Safetensors file = new_sealed_file("checkpoint");
  for (const auto& [name, bytes] : archive.entries())
    file.tensors[name] = {"U8", {bytes.size()}, bytes};
  std::string header;
  io::write_file(path_ / checkpoint_name, file.pieces(header));
}

void Folder::read_checkpoint(const std::function<void(Archive&)>& restore) const {
  const fs::path path = path_ / checkpoint_name;
  if (!fs::exists(path)) {
    if (!fs::exists(path_ / policy_name)) return;
    refuse("{} has no checkpoint to resume. Start a new run from its policy with --init-from",
           path_.string());
  }
  const io::MappedFile content(path);
  try {
    Archive::Entries entries;
    const auto file = open_sealed_file(content.bytes(), "checkpoint");
    for (const auto& [name, view] : file.tensors) entries[name] = view.bytes;
    Archive archive(std::move(entries));
    restore(archive);
  } catch (const InputError& error) {
    refuse("cannot resume from {}: {}. A new run can start from the saved policy, with --init-from",
           path.string(), error.what());
  }
}

std::optional<SettingsFile> stored_settings(const fs::path& folder) {
  if (!fs::exists(folder / settings_name)) return std::nullopt;
  return SettingsFile::read(folder / settings_name);
}

bool has_checkpoint(const fs::path& folder) {
  return fs::exists(folder / checkpoint_name);
}

Run read_run(const fs::path& folder) {
  const fs::path path = folder / policy_name;
  if (!fs::exists(path)) {
    if (stored_settings(folder)) {
      refuse("the run in {} has saved no policy yet. Let it go on, or continue it with --resume",
             folder.string());
    }
    if (fs::exists(folder / sweep_plan_name))
      refuse("{} holds many runs. Name one of the folders in it", folder.string());
    if (fs::is_regular_file(folder)) refuse("{} is a file. Name the run's folder", folder.string());
    refuse("{} is not a run folder: it has no {}", folder.string(), policy_name);
  }
  // The policy comes first, because it is the file that tells a newer format by its version.
  const std::string content = io::read_file(path, memory_at_hand());
  auto policy = parse_policy(std::as_bytes(std::span(content)), path.string());
  auto [world, settings] = SettingsFile::read(folder / settings_name);
  settings.out = folder.string();
  Run run{std::move(world), std::move(settings), std::move(policy)};
  for (const auto& [name, record] : record_files) {
    if (fs::exists(folder / name))
      run.records.*record = io::read_file(folder / name, memory_at_hand());
  }
  return run;
}

std::vector<fs::path> find_runs(const fs::path& folder) {
  std::vector<fs::path> found;
  std::error_code no_folder;
  for (const fs::path& path : fs::recursive_directory_iterator(
           folder, fs::directory_options::skip_permission_denied, no_folder)) {
    if (path.filename() == policy_name) found.push_back(path.parent_path());
  }
  std::ranges::sort(found, [](const fs::path& a, const fs::path& b) {
    return strverscmp(a.c_str(), b.c_str()) < 0;
  });
  return found;
}

fs::path new_folder(const fs::path& parent, std::string_view world) {
  std::string name = fs::path(world).stem().string().substr(0, 100);
  std::ranges::replace_if(
      name, [](unsigned char c) { return c < 128 && std::isalnum(c) == 0 && c != '_'; }, '-');
  for (int number = 1;; ++number) {
    fs::path path = parent / fmt::format("{}-{}", name, number);
    if (!fs::exists(path) && create(path)) return path;
  }
}

}  // namespace qlearn::run
