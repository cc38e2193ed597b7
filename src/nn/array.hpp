#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "nn/matrix.hpp"
#include "nn/memory.hpp"
#include "qlearn/archive.hpp"

namespace qlearn::nn {

/// A fixed count of values in a back end's memory. They start as zeros.
template <Plain T>
class Array {
 public:
  explicit Array(std::size_t size, const Memory& memory = host_memory())
      : data_(static_cast<T*>(memory.allocate(size * sizeof(T))), {&memory}), size_(size) {}
  Array(const Array& other, const Memory& memory) : Array(other.size_, memory) { copy_from(other); }
  Array(const Array& other) : Array(other, other.memory()) {}
  Array(Array&&) noexcept = default;
  Array& operator=(Array&&) noexcept = default;
  Array& operator=(const Array&) = delete;
  ~Array() = default;

  const Memory& memory() const { return *data_.get_deleter().memory; }
  std::size_t size() const { return size_; }
  T* data() { return data_.get(); }
  const T* data() const { return data_.get(); }

  /// From an array of the same size, here or on the host, or else to the host.
  void copy_from(const Array& other) {
    if (memory().is_host()) return other.memory().fetch(data(), other.data(), size_ * sizeof(T));
    memory().copy(data(), other.data(), size_ * sizeof(T));
  }

  void write(std::span<const T> values) {
    memory().copy(data(), values.data(), values.size_bytes());
  }
  /// The values where the host can see them, until they change.
  std::span<const T> read() const {
    if (memory().is_host()) return {data(), size_};
    seen_.resize(size_);
    memory().fetch(seen_.data(), data(), size_ * sizeof(T));
    return seen_;
  }

  void keep(Archive& archive, std::string_view name) {
    if (memory().is_host()) {
      return archive.bytes(name, std::as_writable_bytes(std::span(data(), size_)));
    }
    read();
    archive(name, seen_);
    if (archive.restoring()) write(seen_);
  }

 private:
  struct Release {
    void operator()(T* values) const { memory->release(values); }
    const Memory* memory;
  };

  std::unique_ptr<T, Release> data_;
  std::size_t size_;
  mutable std::vector<T> seen_;
};

/// A matrix that owns its memory, and starts as zeros.
class Buffer {
 public:
  Buffer(int rows, int columns, const Memory& memory = host_memory())
      : values_(floats_in(rows, columns), memory), rows_(rows), columns_(columns) {}

  Matrix view() { return {values_.data(), rows_, columns_, padded(columns_)}; }
  /// The same where the host can see it.
  ConstMatrix read() const { return {values_.read().data(), rows_, columns_, padded(columns_)}; }
  void keep(Archive& archive, std::string_view name) { values_.keep(archive, name); }

 private:
  Array<float> values_;
  int rows_, columns_;
};

}  // namespace qlearn::nn
