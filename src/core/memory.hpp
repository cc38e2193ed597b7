#pragma once

#include <cstddef>
#include <vector>

namespace qlearn {

/// The bytes that this process can hope to get: the machine's memory, or a lower limit set on it.
std::size_t memory_at_hand();

/// The cores that this process may run on.
int cores_at_hand();

void* allocate_aligned(std::size_t bytes);
void free_aligned(void* memory);

/// Starts a vector on a cache line, and a large one on huge pages, where random access is faster.
template <class T>
struct AlignedAllocator {
  using value_type = T;

  AlignedAllocator() = default;
  template <class U>
  AlignedAllocator(const AlignedAllocator<U>& /*other*/) {}

  T* allocate(std::size_t count) { return static_cast<T*>(allocate_aligned(count * sizeof(T))); }
  void deallocate(T* memory, std::size_t /*count*/) { free_aligned(memory); }
  bool operator==(const AlignedAllocator&) const = default;
};

template <class T>
using AlignedVector = std::vector<T, AlignedAllocator<T>>;

template <class T>
constexpr T round_up(T count, T multiple) {
  return (count + multiple - 1) / multiple * multiple;
}

}  // namespace qlearn
