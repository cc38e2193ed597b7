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
  void share_out(std::size_t size,
                 const std::function<void(std::size_t, std::size_t)>& work) const final;

  using Part = std::function<void(int thread, int begin, int end)>;
  virtual int threads() const { return 1; }
  /// Gives each thread its part of `count` things, the same part every time.
  virtual void divide(int count, const Part& work) const { work(0, 0, count); }
};

}  // namespace qlearn::nn
