#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <unordered_map>
#include <vector>

#include <oneapi/dnnl/dnnl.hpp>

#include "nn/backend.hpp"

namespace qlearn::nn::onednn {

using Layout = dnnl::memory::desc;
using Type = dnnl::memory::data_type;
using Order = dnnl::memory::format_tag;
using Sizes = dnnl::memory::dims;

/// While it lives, oneDNN plans for and uses this many threads.
class Threads {
 public:
  explicit Threads(int count);
  Threads(const Threads&) = delete;
  Threads& operator=(const Threads&) = delete;
  ~Threads();

 private:
  int callers_;
};

/// What the parts of one pass share.
class Engine {
 public:
  Engine(Precision precision, int count)
      : type(precision == Precision::bf16 ? Type::bf16 : Type::f32), threads(count) {}

  /// Zeros.
  dnnl::memory allocate(const Layout& layout);
  /// A view of memory that is named later, by `point`.
  dnnl::memory view(const Layout& layout) const { return {layout, cpu, DNNL_MEMORY_NONE}; }

  /// Plans a primitive. oneDNN 2 and 3 take the same arguments in another order.
  template <class Primitive, class... Hint>
  auto planner(bool relu = false, const Hint&... hint) const {
    return [=, this](const auto&... arguments) -> typename Primitive::primitive_desc {
#if DNNL_VERSION_MAJOR >= 3
      return {cpu, arguments..., hint..., attributes(relu)};
#else
      return {typename Primitive::desc(arguments...), attributes(relu), cpu, hint...};
#endif
    };
  }
  static dnnl::primitive_attr attributes(bool relu);

  Type type;  ///< Of the products' inputs.
  int threads;
  dnnl::engine cpu{dnnl::engine::kind::cpu, 0};
  dnnl::stream stream{cpu};

 private:
  std::vector<Array<std::byte>> owned_;
};

inline void point(const dnnl::memory& view, const float* data) {
  view.set_data_handle(const_cast<float*>(data));
}

/// A primitive, with its arguments and its scratch memory.
class Call {
 public:
  using Arguments = std::unordered_map<int, dnnl::memory>;

  /// It does nothing.
  Call() = default;
  Call(Engine& engine, const dnnl::primitive_desc_base& plan, Arguments arguments);
  /// It copies `from` into the type and layout of `to`, unless they are the same memory.
  static Call reorder(Engine& engine, const dnnl::memory& from, const dnnl::memory& to);

  void set(int argument, const dnnl::memory& memory) { arguments_[argument] = memory; }
  void operator()() const;

 private:
  dnnl::stream stream_;
  dnnl::primitive primitive_;
  Arguments arguments_;
};

/// A view of our own memory, and its copy in the layout that a primitive wants, if that differs.
struct Staged {
  Staged(Engine& engine, const Layout& ours, const Layout& wanted);

  /// Before the primitive reads `inner`.
  void read(const float* data);
  /// Around the call in which it writes `inner`.
  void write(float* data, const Call& call);

  dnnl::memory outer, inner;

 private:
  Engine& engine_;
  std::optional<Call> reorder_;
};

/// Each network's weights as a primitive wants them, made anew only when they have changed.
class StagedWeights {
 public:
  StagedWeights(Engine& engine, const Layout& ours, const Layout& wanted)
      : engine_(engine), ours_(ours), wanted_(wanted) {}

  const dnnl::memory& of(Weights weights);

 private:
  struct Copy {
    const float* original;
    std::uint64_t version;
    Staged staged;
  };

  Engine& engine_;
  Layout ours_, wanted_;
  std::vector<Copy> copies_;
};

std::unique_ptr<Dense> make_dense(Engine engine, Dense::Shape shape);
std::unique_ptr<Convolutions> make_convolutions(Engine engine, const Torso& torso, int batch,
                                                bool learns);

}  // namespace qlearn::nn::onednn
