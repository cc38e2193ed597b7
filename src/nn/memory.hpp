#pragma once

#include <cstddef>

namespace qlearn::nn {

/// Where a back end keeps its numbers. Copies take their turn among its operations.
class Memory {
 public:
  /// Whether the host can read and write it.
  virtual bool is_host() const = 0;

  /// Aligned zeros.
  virtual void* allocate(std::size_t bytes) const = 0;
  virtual void release(void* memory) const = 0;

  /// Into this memory, from it or from the host's, which may change as soon as the call returns.
  virtual void copy(void* to, const void* from, std::size_t bytes) const = 0;
  /// Into the host's memory. It waits for all work before it.
  virtual void fetch(void* to, const void* from, std::size_t bytes) const = 0;

 protected:
  ~Memory() = default;
};

const Memory& host_memory();

}  // namespace qlearn::nn
