#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace qlearn {

template <class T>
concept Plain = std::is_trivially_copyable_v<T>;

/// Saves or restores a part's state. The part lists its members once, in `keep(Archive&)`, and the
/// same list serves both directions. Saving copies nothing: it collects views of the members.
class Archive {
 public:
  using Entries = std::map<std::string, std::span<const std::byte>, std::less<>>;

  /// An archive that collects.
  Archive() = default;
  /// An archive that restores from `entries`.
  explicit Archive(Entries entries) : entries_(std::move(entries)), restoring_(true) {}

  bool restoring() const { return restoring_; }
  /// False for a member that the save being restored lacks.
  bool has(std::string_view name) const;
  const Entries& entries() const { return entries_; }

  /// Memory of a size that both sides know.
  void bytes(std::string_view name, std::span<std::byte> memory);

  template <Plain T>
  void operator()(std::string_view name, T& value) {
    bytes(name, std::as_writable_bytes(std::span(&value, 1)));
  }

  /// A vector whose size the settings fix.
  template <Plain T, class Allocator>
  void operator()(std::string_view name, std::vector<T, Allocator>& values) {
    bytes(name, std::as_writable_bytes(std::span(values)));
  }

  /// A vector that grows.
  template <Plain T, class Allocator>
  void resizable(std::string_view name, std::vector<T, Allocator>& values) {
    if (restoring_) values.resize(find(name).size() / sizeof(T));
    (*this)(name, values);
  }

  /// A part with a `keep` of its own.
  template <class Part>
  void part(std::string_view name, Part& inner) {
    const std::size_t outer = prefix_.size();
    prefix_.append(name).push_back('.');
    inner.keep(*this);
    prefix_.resize(outer);
  }

 private:
  std::span<const std::byte> find(std::string_view name) const;

  Entries entries_;
  std::string prefix_;
  bool restoring_ = false;
};

}  // namespace qlearn
