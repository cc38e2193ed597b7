#include "nn/cuda/plan.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "core/fail.hpp"

namespace qlearn::nn::cuda {
namespace {

using Longs = std::vector<std::int64_t>;

/// Any of cuDNN's objects: it is made, given attributes, and finalised.
class Descriptor {
 public:
  explicit Descriptor(cudnnBackendDescriptorType_t type) {
    cudnnBackendDescriptor_t made = nullptr;
    check(cudnnBackendCreateDescriptor(type, &made));
    handle.reset(made, cudnnBackendDestroyDescriptor);
  }

  template <class T>
  Descriptor& set(cudnnBackendAttributeName_t name, cudnnBackendAttributeType_t type,
                  const std::vector<T>& values) {
    check(cudnnBackendSetAttribute(handle.get(), name, type, values.size(), values.data()));
    return *this;
  }
  Descriptor& set(cudnnBackendAttributeName_t name, const Longs& values) {
    return set(name, CUDNN_TYPE_INT64, values);
  }
  Descriptor& set(cudnnBackendAttributeName_t name, const Descriptor& part) {
    return set(name, CUDNN_TYPE_BACKEND_DESCRIPTOR, std::vector{part.handle.get()});
  }

  /// Fills as many of `values` as there are, and drops the rest.
  template <class T>
  std::vector<T> get(cudnnBackendAttributeName_t name, cudnnBackendAttributeType_t type,
                     std::vector<T> values) const {
    std::int64_t count = 0;
    check(cudnnBackendGetAttribute(handle.get(), name, type, values.size(), &count, values.data()));
    values.resize(std::min<std::size_t>(count, values.size()));
    return values;
  }
  std::vector<Descriptor> get_parts(cudnnBackendAttributeName_t name,
                                    cudnnBackendDescriptorType_t type, int most) const {
    std::vector<Descriptor> parts;
    std::vector<void*> handles;
    for (int i = 0; i < most; ++i) handles.push_back(parts.emplace_back(type).handle.get());
    parts.erase(parts.begin() + get(name, CUDNN_TYPE_BACKEND_DESCRIPTOR, handles).size(),
                parts.end());
    return parts;
  }

  bool can_finish() { return cudnnBackendFinalize(handle.get()) == CUDNN_STATUS_SUCCESS; }
  Descriptor finish() {
    check(cudnnBackendFinalize(handle.get()));
    return *this;
  }

  std::shared_ptr<void> handle;
};

const Longs tensor_ids{'x', 'w', 'y'};

Descriptor tensor(std::int64_t id, Precision precision, std::int64_t count, std::int64_t rows,
                  std::int64_t columns, std::int64_t depth) {
  const auto type = precision == Precision::bf16 ? CUDNN_DATA_BFLOAT16 : CUDNN_DATA_FLOAT;
  return Descriptor(CUDNN_BACKEND_TENSOR_DESCRIPTOR)
      .set(CUDNN_ATTR_TENSOR_DATA_TYPE, CUDNN_TYPE_DATA_TYPE, std::vector{type})
      .set(CUDNN_ATTR_TENSOR_DIMENSIONS, {count, depth, rows, columns})
      .set(CUDNN_ATTR_TENSOR_STRIDES, {rows * columns * depth, 1, columns * depth, depth})
      .set(CUDNN_ATTR_TENSOR_UNIQUE_ID, Longs{id})
      .set(CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT, Longs{16})
      .finish();
}

/// The three products are one operation under three sets of names.
struct Names {
  cudnnBackendDescriptorType_t type;
  cudnnBackendAttributeName_t input, weights, output, convolution, alpha, beta;
};

constexpr std::array names_by_gives{
    Names{CUDNN_BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR,
          CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_X, CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_W,
          CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_Y,
          CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_CONV_DESC,
          CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_ALPHA,
          CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_BETA},
    Names{CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_DATA_DESCRIPTOR,
          CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_DX, CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_W,
          CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_DY,
          CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_CONV_DESC,
          CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_ALPHA,
          CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_BETA},
    Names{CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_FILTER_DESCRIPTOR,
          CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_X,
          CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_DW,
          CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_DY,
          CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_CONV_DESC,
          CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_ALPHA,
          CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_BETA}};

Descriptor operation(const Convolution& shape, int batch, Precision precision, Names names) {
  const Descriptor convolution =
      Descriptor(CUDNN_BACKEND_CONVOLUTION_DESCRIPTOR)
          .set(CUDNN_ATTR_CONVOLUTION_COMP_TYPE, CUDNN_TYPE_DATA_TYPE,
               std::vector{CUDNN_DATA_FLOAT})
          .set(CUDNN_ATTR_CONVOLUTION_CONV_MODE, CUDNN_TYPE_CONVOLUTION_MODE,
               std::vector{CUDNN_CROSS_CORRELATION})
          .set(CUDNN_ATTR_CONVOLUTION_SPATIAL_DIMS, Longs{2})
          .set(CUDNN_ATTR_CONVOLUTION_PRE_PADDINGS, Longs{0, 0})
          .set(CUDNN_ATTR_CONVOLUTION_POST_PADDINGS, Longs{0, 0})
          .set(CUDNN_ATTR_CONVOLUTION_DILATIONS, Longs{1, 1})
          .set(CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES, Longs{shape.stride, shape.stride})
          .finish();
  const auto [rows, columns, depth, window, stride, filters] = shape;
  return Descriptor(names.type)
      .set(names.input, tensor('x', precision, batch, rows, columns, depth))
      .set(names.weights, tensor('w', precision, filters, window, window, depth))
      .set(names.output,
           tensor('y', precision, batch, shape.out_rows(), shape.out_columns(), filters))
      .set(names.convolution, convolution)
      .set(names.alpha, CUDNN_TYPE_FLOAT, std::vector{1.0F})
      .set(names.beta, CUDNN_TYPE_FLOAT, std::vector{0.0F})
      .finish();
}

/// Whether it always gives the same bits, and keeps all the precision that was asked for.
bool is_faithful(const Descriptor& choice, Precision precision) {
  const Descriptor engine =
      choice.get_parts(CUDNN_ATTR_ENGINECFG_ENGINE, CUDNN_BACKEND_ENGINE_DESCRIPTOR, 1).at(0);
  const auto notes =
      engine.get(CUDNN_ATTR_ENGINE_NUMERICAL_NOTE, CUDNN_TYPE_NUMERICAL_NOTE,
                 std::vector<cudnnBackendNumericalNote_t>(CUDNN_NUMERICAL_NOTE_TYPE_COUNT));
  return std::ranges::none_of(notes, [&](auto note) {
    return note == CUDNN_NUMERICAL_NOTE_NONDETERMINISTIC ||
           note == CUDNN_NUMERICAL_NOTE_DOWN_CONVERT_INPUTS ||
           note == CUDNN_NUMERICAL_NOTE_REDUCED_PRECISION_REDUCTION ||
           (note == CUDNN_NUMERICAL_NOTE_TENSOR_CORE && precision == Precision::f32);
  });
}

/// The first that cuDNN suggests. Timing the candidates would let one seed give several results.
Descriptor choose_plan(cudnnHandle_t cudnn, const Descriptor& work, Precision precision) {
  const Descriptor graph =
      Descriptor(CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR)
          .set(CUDNN_ATTR_OPERATIONGRAPH_HANDLE, CUDNN_TYPE_HANDLE, std::vector{cudnn})
          .set(CUDNN_ATTR_OPERATIONGRAPH_OPS, work)
          .finish();
  for (const auto mode : {CUDNN_HEUR_MODE_A, CUDNN_HEUR_MODE_FALLBACK}) {
    const Descriptor suggestions =
        Descriptor(CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR)
            .set(CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH, graph)
            .set(CUDNN_ATTR_ENGINEHEUR_MODE, CUDNN_TYPE_HEUR_MODE, std::vector{mode})
            .finish();
    for (const Descriptor& choice : suggestions.get_parts(CUDNN_ATTR_ENGINEHEUR_RESULTS,
                                                          CUDNN_BACKEND_ENGINECFG_DESCRIPTOR, 64)) {
      if (!is_faithful(choice, precision)) continue;
      Descriptor plan(CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR);
      plan.set(CUDNN_ATTR_EXECUTION_PLAN_HANDLE, CUDNN_TYPE_HANDLE, std::vector{cudnn})
          .set(CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG, choice);
      if (plan.can_finish()) return plan;
    }
  }
  fail("cuDNN has no convolution for this image and batch_size");
}

}  // namespace

Plan::Plan(Context context, cudnnHandle_t cudnn, const Convolution& shape, int batch, Gives gives,
           Range input, Range weights, Range output)
    : queue_(context.queue),
      cudnn_(cudnn),
      tensors_{input, weights, output},
      workspace_(0, context.memory) {
  const Names names = names_by_gives.at(std::to_underlying(gives));
  const Descriptor plan =
      choose_plan(cudnn, operation(shape, batch, context.precision, names), context.precision);
  plan_ = plan.handle;
  const auto bytes = plan.get(CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE, CUDNN_TYPE_INT64, Longs(1));
  workspace_ = Array<std::byte>(bytes.at(0), context.memory);
  arguments_ = Descriptor(CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR)
                   .set(CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS, tensor_ids)
                   .set(CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS, CUDNN_TYPE_VOID_PTR,
                        std::vector{input.begin, weights.begin, output.begin})
                   .set(CUDNN_ATTR_VARIANT_PACK_WORKSPACE, CUDNN_TYPE_VOID_PTR,
                        std::vector{workspace_.data()})
                   .finish()
                   .handle;
  if (gives != Gives::output)
    std::swap(tensors_[gives == Gives::input_gradient ? 0 : 1], tensors_[2]);
}

void Plan::operator()() const {
  queue_.submit({tensors_[0], tensors_[1]}, {tensors_[2], workspace_},
                [&] { check(cudnnBackendExecute(cudnn_, plan_.get(), arguments_.get())); });
}

}  // namespace qlearn::nn::cuda
