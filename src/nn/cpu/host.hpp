#pragma once

#include "nn/backend.hpp"

namespace qlearn::nn {

class Host : public Backend {
 public:
  bool is_host() const final { return true; }
  void* allocate(std::size_t bytes) const final;
  void release(void* memory) const final;
  void copy(void* to, const void* from, std::size_t bytes) const final;
  void fetch(void* to, const void* from, std::size_t bytes) const final { copy(to, from, bytes); }

  const Ops& ops() const final { return cpu_ops(); }
  std::unique_ptr<Dense> dense(Dense::Shape shape) const override;
  std::unique_ptr<Convolutions> convolutions(const Torso& torso, int batch,
                                             bool learns) const override;
};

}  // namespace qlearn::nn
