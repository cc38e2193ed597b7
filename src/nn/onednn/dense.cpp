#include <optional>
#include <utility>

#include "nn/onednn/engine.hpp"

namespace qlearn::nn::onednn {
namespace {

/// One of our matrices.
Layout as_is(int rows, int columns) {
  return {Sizes{rows, columns}, Type::f32, Sizes{padded(columns), 1}};
}

/// The transpose of one, which has `columns` rows.
Layout turned(int rows, int columns) {
  return {Sizes{rows, columns}, Type::f32, Sizes{1, padded(rows)}};
}

/// c = a b. oneDNN's quick kernels want plain rows of a and c, and b in a layout of their own.
struct Product {
  Product(const Engine& engine, int rows, int depth, int columns, bool relu = false)
      : plan(engine.planner<dnnl::matmul>(relu)(Layout({rows, depth}, engine.type, Order::ab),
                                                Layout({depth, columns}, engine.type, Order::any),
                                                Layout({rows, columns}, Type::f32, Order::ab))) {}

  Call call(Engine& engine, const dnnl::memory& a, const dnnl::memory& b,
            const dnnl::memory& c) const {
    return {engine, plan, {{DNNL_ARG_SRC, a}, {DNNL_ARG_WEIGHTS, b}, {DNNL_ARG_DST, c}}};
  }

  dnnl::matmul::primitive_desc plan;
};

/// out^T = input^T weights
class Forward {
 public:
  Forward(Engine& engine, Dense::Shape shape, bool relu)
      : product_(engine, shape.batch, shape.inputs + 1, shape.outputs, relu),
        input_(engine, turned(shape.batch, shape.inputs + 1), product_.plan.src_desc()),
        weights_(engine, as_is(shape.inputs + 1, shape.outputs), product_.plan.weights_desc()),
        out_(engine, turned(shape.batch, shape.outputs), product_.plan.dst_desc()),
        call_(product_.call(engine, input_.inner, {}, out_.inner)) {}

  void operator()(Weights layer, ConstMatrix input, Matrix out) {
    input_.read(input.data);
    call_.set(DNNL_ARG_WEIGHTS, weights_.of(layer));
    out_.write(out.data, call_);
  }

 private:
  Product product_;
  Staged input_;
  StagedWeights weights_;
  Staged out_;
  Call call_;
};

/// c = a b, between matrices of ours.
class Backward {
 public:
  Backward(Engine& engine, int rows, int depth, int columns, bool turns_b)
      : product_(engine, rows, depth, columns),
        a_(engine, as_is(rows, depth), product_.plan.src_desc()),
        b_(engine, (turns_b ? turned : as_is)(depth, columns), product_.plan.weights_desc()),
        c_(engine, as_is(rows, columns), product_.plan.dst_desc()),
        call_(product_.call(engine, a_.inner, b_.inner, c_.inner)) {}

  void operator()(ConstMatrix a, ConstMatrix b, Matrix c) {
    a_.read(a.data);
    b_.read(b.data);
    c_.write(c.data, call_);
  }

 private:
  Product product_;
  Staged a_, b_, c_;
  Call call_;
};

class LargeDense final : public Dense {
 public:
  LargeDense(Engine engine, Shape shape)
      : engine_(std::move(engine)),
        shape_(shape),
        before_(shape.gradients == Gradients::weights_and_inputs ? shape.inputs : 0, shape.batch) {
    const auto [inputs, outputs, batch, gradients, follows_torso] = shape;
    if (gradients != Gradients::none)
      to_weights_.emplace(engine_, inputs + 1, batch, outputs, true);
    if (gradients == Gradients::weights_and_inputs) {
      to_inputs_.emplace(engine_, inputs, outputs, batch, false);
    }
  }

  void forward(Weights layer, ConstMatrix input, Matrix out, bool relu) override {
    const Threads threads(engine_.threads);
    if (!forward_[relu]) forward_[relu].emplace(engine_, shape_, relu);
    (*forward_[relu])(layer, input, out);
  }

  Matrix backward(Weights layer, Matrix input, ConstMatrix delta, Matrix gradient) override {
    const Threads threads(engine_.threads);
    (*to_weights_)(input, delta, gradient);
    if (!to_inputs_) return {};
    const Matrix before = before_.view();
    (*to_inputs_)(layer.matrix, delta, before);
    for (std::size_t i = 0; i < before.values().size(); ++i) {
      before.data[i] = input.data[i] > 0 ? before.data[i] : 0;
    }
    return before;
  }

 private:
  Engine engine_;
  Shape shape_;
  Buffer before_;
  std::optional<Forward> forward_[2];
  std::optional<Backward> to_weights_, to_inputs_;
};

}  // namespace

std::unique_ptr<Dense> make_dense(Engine engine, Dense::Shape shape) {
  return std::make_unique<LargeDense>(std::move(engine), shape);
}

}  // namespace qlearn::nn::onednn
