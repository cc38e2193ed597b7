#include "nn/onednn/engine.hpp"

#include <algorithm>
#include <utility>

#include <omp.h>

namespace qlearn::nn::onednn {

Threads::Threads(int count) : callers_(omp_get_max_threads()) {
  omp_set_num_threads(count);
}

Threads::~Threads() {
  omp_set_num_threads(callers_);
}

dnnl::memory Engine::allocate(const Layout& layout) {
  return {layout, cpu, owned_.emplace_back(layout.get_size()).data()};
}

dnnl::primitive_attr Engine::attributes(bool relu) {
  dnnl::post_ops after;
#if DNNL_VERSION_MAJOR >= 3
  if (relu) after.append_eltwise(dnnl::algorithm::eltwise_relu, 0, 0);
#else
  if (relu) after.append_eltwise(1, dnnl::algorithm::eltwise_relu, 0, 0);
#endif
  dnnl::primitive_attr attributes;
  attributes.set_post_ops(after);
  // oneDNN's own scratch memory belongs to the thread that made the primitive.
  attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);
  return attributes;
}

Call::Call(Engine& engine, const dnnl::primitive_desc_base& plan, Arguments arguments)
    : stream_(engine.stream), primitive_(plan.get()), arguments_(std::move(arguments)) {
  set(DNNL_ARG_SCRATCHPAD, engine.allocate(plan.scratchpad_desc()));
}

Call Call::reorder(Engine& engine, const dnnl::memory& from, const dnnl::memory& to) {
  if (from == to) return {};
  return {engine,
          dnnl::reorder::primitive_desc(from, to, Engine::attributes(false)),
          {{DNNL_ARG_FROM, from}, {DNNL_ARG_TO, to}}};
}

void Call::operator()() const {
  if (primitive_) primitive_.execute(stream_, arguments_);
}

Staged::Staged(Engine& engine, const Layout& ours, const Layout& wanted)
    : outer(engine.view(ours)),
      inner(ours == wanted ? outer : engine.allocate(wanted)),
      engine_(engine) {}

void Staged::read(const float* data) {
  if (!reorder_) reorder_ = Call::reorder(engine_, outer, inner);
  point(outer, data);
  (*reorder_)();
}

void Staged::write(float* data, const Call& call) {
  if (!reorder_) reorder_ = Call::reorder(engine_, inner, outer);
  point(outer, data);
  call();
  (*reorder_)();
}

const dnnl::memory& StagedWeights::of(Weights weights) {
  auto copy = std::ranges::find(copies_, weights.matrix.data, &Copy::original);
  if (copy == copies_.end()) {
    copies_.push_back({weights.matrix.data, ~weights.version, Staged(engine_, ours_, wanted_)});
    copy = copies_.end() - 1;
  }
  if (std::exchange(copy->version, weights.version) != weights.version) {
    copy->staged.read(weights.matrix.data);
  }
  return copy->staged.inner;
}

}  // namespace qlearn::nn::onednn
