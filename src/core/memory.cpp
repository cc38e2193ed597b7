#include "core/memory.hpp"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <new>

#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

namespace qlearn {

std::size_t memory_at_hand() {
  auto bytes = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0) {
    bytes = std::min<std::size_t>(bytes, limit.rlim_cur);
  }
  if (std::size_t container = 0; std::ifstream("/sys/fs/cgroup/memory.max") >> container) {
    bytes = std::min(bytes, container);
  }
  return bytes;
}

int cores_at_hand() {
  cpu_set_t cores{};
  sched_getaffinity(0, sizeof cores, &cores);
  return std::max(CPU_COUNT(&cores), 1);
}

void* allocate_aligned(std::size_t bytes) {
  constexpr std::size_t cache_line = 64;
  constexpr std::size_t huge_page = std::size_t{2} << 20U;
  const std::size_t alignment = bytes >= huge_page / 2 ? huge_page : cache_line;
  bytes = round_up(bytes, alignment);
  void* memory = std::aligned_alloc(alignment, bytes);
  if (memory == nullptr) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
  if (alignment == huge_page) madvise(memory, bytes, MADV_HUGEPAGE);
#endif
  return memory;
}

void free_aligned(void* memory) {
  std::free(memory);
}

}  // namespace qlearn
