#include <deque>
#include <optional>
#include <utility>

#include "nn/onednn/engine.hpp"

namespace qlearn::nn::onednn {
namespace {

constexpr auto direct = dnnl::algorithm::convolution_direct;

/// ReLU's gradient, on the bits of either type: what ReLU gave is positive, or all zeros.
template <class Bits>
void gate(const dnnl::memory& activations, const dnnl::memory& gradient, int threads) {
  const auto* passed = static_cast<const Bits*>(activations.get_data_handle());
  auto* values = static_cast<Bits*>(gradient.get_data_handle());
  const std::size_t size = gradient.get_desc().get_size() / sizeof(Bits);
#pragma omp parallel for num_threads(threads) schedule(static)
  for (std::size_t i = 0; i < size; ++i) values[i] = passed[i] > 0 ? values[i] : 0;
}

/// The layouts of all that one convolution touches.
struct Layouts {
  Layouts(const Convolution& shape, int batch, Type type)
      : input({batch, shape.depth, shape.rows, shape.columns}, type, Order::nhwc),
        output({batch, shape.filters, shape.out_rows(), shape.out_columns()}, type, Order::nhwc),
        window{shape.filters, shape.depth, shape.window, shape.window},
        ours(window, Type::f32, Order::hwio),
        biases({shape.filters}, Type::f32, Order::x),
        strides{shape.stride, shape.stride} {}

  Layout input, output;
  Sizes window;
  Layout ours, biases;
  Sizes strides, padding{0, 0};
};

class Layer {
 public:
  Layer(Engine& engine, const Layouts& the, const dnnl::memory& input)
      : engine_(engine),
        input_(input),
        output_(engine.allocate(the.output)),
        biases_(engine.view(the.biases)),
        plan_(engine.planner<dnnl::convolution_forward>(true)(
            dnnl::prop_kind::forward_training, direct, the.input,
            Layout(the.window, engine.type, Order::any), the.biases, the.output, the.strides,
            the.padding, the.padding)),
        weights_(engine, the.ours, plan_.weights_desc()),
        forward_(engine, plan_,
                 {{DNNL_ARG_SRC, input}, {DNNL_ARG_BIAS, biases_}, {DNNL_ARG_DST, output_}}) {}

  /// `before` takes the gradient of its input, if there is a layer before it.
  void prepare_to_learn(const Layouts& the, const Layer* before) {
    delta_ = engine_.allocate(the.output);
    const auto of_weights = engine_.planner<dnnl::convolution_backward_weights>(false, plan_)(
        direct, the.input, Layout(the.window, Type::f32, Order::any), the.biases, the.output,
        the.strides, the.padding, the.padding);
    gradient_.emplace(engine_, the.ours, of_weights.diff_weights_desc());
    to_weights_ = Call(engine_, of_weights,
                       {{DNNL_ARG_SRC, input_},
                        {DNNL_ARG_DIFF_DST, delta_},
                        {DNNL_ARG_DIFF_WEIGHTS, gradient_->inner},
                        {DNNL_ARG_DIFF_BIAS, biases_}});
    if (before == nullptr) return;
    const auto of_input = engine_.planner<dnnl::convolution_backward_data>(false, plan_)(
        direct, the.input, Layout(the.window, engine_.type, Order::any), the.output, the.strides,
        the.padding, the.padding);
    weights_back_.emplace(engine_, the.ours, of_input.weights_desc());
    to_input_ =
        Call(engine_, of_input, {{DNNL_ARG_DIFF_DST, delta_}, {DNNL_ARG_DIFF_SRC, before->delta_}});
  }

  const dnnl::memory& output() const { return output_; }
  const dnnl::memory& delta() const { return delta_; }

  void forward(Weights weights) {
    point(biases_, weights.matrix[weights.matrix.rows - 1]);
    forward_.set(DNNL_ARG_WEIGHTS, weights_.of(weights));
    forward_();
  }

  void gate_delta() {
    (engine_.type == Type::bf16 ? gate<std::int16_t> : gate<float>)(output_, delta_,
                                                                    engine_.threads);
  }

  void backward(Weights weights, Matrix gradient) {
    point(biases_, gradient[gradient.rows - 1]);
    gradient_->write(gradient.data, to_weights_);
    if (!weights_back_) return;
    to_input_.set(DNNL_ARG_WEIGHTS, weights_back_->of(weights));
    to_input_();
  }

 private:
  Engine& engine_;
  dnnl::memory input_, output_, delta_;
  dnnl::memory biases_;  ///< A view of them, or of their gradient.
  dnnl::convolution_forward::primitive_desc plan_;
  StagedWeights weights_;
  std::optional<StagedWeights> weights_back_;
  std::optional<Staged> gradient_;
  Call forward_, to_weights_, to_input_;
};

class Layers final : public Convolutions {
 public:
  Layers(Engine engine, const Torso& torso, int batch, bool learns)
      : engine_(std::move(engine)),
        torso_(torso),
        images_(engine_.allocate(Layouts(torso.layers[0], batch, engine_.type).input)),
        features_(
            engine_.view({Sizes{batch, torso.features()}, Type::f32, Sizes{1, padded(batch)}})) {
    for (const Convolution& shape : torso.layers) {
      const Layouts layouts(shape, batch, engine_.type);
      const Layer* before = layers_.empty() ? nullptr : &layers_.back();
      layers_.emplace_back(engine_, layouts, before != nullptr ? before->output() : images_);
      if (learns) layers_.back().prepare_to_learn(layouts, before);
    }
    const auto flat = [&](const dnnl::memory& memory) {
      return dnnl::memory({Sizes{batch, torso.features()}, engine_.type, Order::ab}, engine_.cpu,
                          memory.get_data_handle());
    };
    to_features_ = Call::reorder(engine_, flat(layers_.back().output()), features_);
    if (learns) from_features_ = Call::reorder(engine_, features_, flat(layers_.back().delta()));
  }

  void load(const Sample& sample, std::size_t offset, Contrast contrast) override {
    const Precision precision = engine_.type == Type::bf16 ? Precision::bf16 : Precision::f32;
    auto* images = static_cast<std::byte*>(images_.get_data_handle());
    const std::size_t bytes = images_.get_desc().get_size() / sample.size();
#pragma omp parallel for num_threads(engine_.threads) schedule(static)
    for (int i = 0; i < sample.size(); ++i) {
      ops_.gather_image(torso_, sample.frames, sample.layout.frames_of(sample[i], offset), contrast,
                        precision, images + i * bytes);
    }
  }

  void forward(const Network& network, Matrix features) override {
    const Threads threads(engine_.threads);
    for (int i = 0; i < std::ssize(layers_); ++i) layers_[i].forward(network.filter_weights(i));
    point(features_, features.data);
    to_features_();
  }

  void backward(const Network& network, ConstMatrix delta, Network& gradient) override {
    const Threads threads(engine_.threads);
    point(features_, delta.data);
    from_features_();
    for (int i = static_cast<int>(layers_.size()) - 1; i >= 0; --i) {
      layers_[i].backward(network.filter_weights(i), gradient.filters(i));
      if (i > 0) layers_[i - 1].gate_delta();
    }
  }

 private:
  const CpuOps& ops_ = cpu_ops();
  Engine engine_;
  Torso torso_;
  dnnl::memory images_, features_;
  std::deque<Layer> layers_;
  Call to_features_, from_features_;
};

}  // namespace

std::unique_ptr<Convolutions> make_convolutions(Engine engine, const Torso& torso, int batch,
                                                bool learns) {
  return std::make_unique<Layers>(std::move(engine), torso, batch, learns);
}

}  // namespace qlearn::nn::onednn
