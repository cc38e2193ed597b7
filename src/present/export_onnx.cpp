#include <numeric>

#include "io/onnx.hpp"
#include "present/export.hpp"
#include "present/export_parts.hpp"

namespace qlearn::present {
namespace {

using Graph = io::OnnxGraph;
using Value = Graph::Value;
using Ints = Graph::Ints;

/// Past the convolutions, every value has two axes, the first for the batch.
class Builder {
 public:
  explicit Builder(const Spaces& spaces) : spaces_(spaces) {}

  std::string model(const std::variant<FlatTable, FlatNetwork>& policy) {
    const Input input = spaces_.image      ? read_image()
                        : spaces_.size > 0 ? read_observation()
                                           : read_state();
    choose(std::visit([&](const auto& flat) { return evaluate(flat, input); }, policy));
    std::vector<std::string> actions(spaces_.actions);
    for (Action a = 0; a < spaces_.actions; ++a) actions[a] = spaces_.action_label(a);
    note("action_labels", actions);
    note("input_labels", spaces_.value_labels);
    note("state_labels", spaces_.state_labels);
    return g_.model("policy", input_layout(spaces_));
  }

 private:
  struct Input {
    Value value, valid;
  };
  struct Verdict {
    Value q, known;
    Value stored;  ///< Only a table has one.
  };

  Input read_observation() {
    const Value x = g_.input("observation", Graph::float32, {"batch", spaces_.size});
    // x - x is 0, unless x is infinite or not a number.
    return {x, g_("Equal", {g_("ReduceSum", {g_("Sub", {x, x}), axis_1()}), g_.scalar(0.0F)})};
  }

  Input read_image() {
    const auto [channels, height, width, stack] = *spaces_.image;
    const Value bytes = g_.input("observation", Graph::uint8, {"batch", channels, height, width});
    return {g_("Cast", {bytes}, {{"to", Graph::float32}}), g_.scalar(std::uint8_t{1})};
  }

  Input read_state() {
    const Value state = g_("Unsqueeze", {g_.input("state", Graph::int64, {"batch"}), axis_1()});
    return {state,
            spaces_.states > 0 ? is_below(state, spaces_.states) : g_.scalar(std::uint8_t{1})};
  }

  Verdict evaluate(const FlatTable& table, const Input& input) {
    const Value key = spaces_.size > 0 ? bin_of(table.index, input.value) : input.value;
    const Value row = row_of(table, key);
    const Value q = g_.constant(table.q, {std::ssize(table.actions), spaces_.actions});
    const Value stored =
        g_("Gather", {g_.list(Ints(table.actions.begin(), table.actions.end())), row});
    return {g_("Gather", {q, flat(row)}),
            g_("And", {input.valid, g_("GreaterOrEqual", {stored, integer(0)})}), stored};
  }

  Value bin_of(const tabular::RowIndex& index, const Value& observation) {
    std::vector<double> low, span, bins, squashed;
    for (const auto& axis : index.axes()) {
      low.push_back(axis.low);
      span.push_back(axis.high - axis.low);
      squashed.push_back(axis.squashed ? 1 : 0);
    }
    Ints strides(spaces_.size);
    for (State stride = 1, i = spaces_.size; i-- > 0; stride *= index.bins()[i])
      strides[i] = stride;
    bins.assign(index.bins().begin(), index.bins().end());

    const Value zero = g_.scalar(0.0), one = g_.scalar(1.0), counts = g_.list(bins);
    const Value raw = g_("Cast", {observation}, {{"to", Graph::float64}});
    const Value size = g_("Mul", {g_("Abs", {raw}), g_.list(squashed)});
    const Value above = g_("Sub", {g_("Div", {raw, g_("Add", {one, size})}), g_.list(low)});
    const Value place = g_("Mul", {g_("Div", {above, g_.list(span)}), counts});
    const Value bin = g_("Min", {g_("Where", {g_("Greater", {above, zero}), place, zero}),
                                 g_("Sub", {counts, one})});
    return g_("MatMul",
              {g_("Cast", {bin}, {{"to", Graph::int64}}), g_.constant(strides, {spaces_.size, 1})});
  }

  Value row_of(const FlatTable& table, const Value& key) {
    const auto spare = static_cast<std::int64_t>(table.rows());
    if (!table.index.is_hashed()) return g_("Where", {is_below(key, spare), key, integer(spare)});
    // The operator needs at least one key, and an empty table has only its spare row's.
    Ints rows(std::max<std::int64_t>(spare, 1));
    std::iota(rows.begin(), rows.end(), 0);
    const Ints keys(table.keys.begin(), table.keys.begin() + std::ssize(rows));
    return g_("ai.onnx.ml.LabelEncoder", {key},
              {{"keys_int64s", keys}, {"values_int64s", rows}, {"default_int64", spare}});
  }

  Verdict evaluate(const FlatNetwork& network, const Input& input) {
    Value x = input.value;
    if (spaces_.image) x = features_of(network, x);
    if (spaces_.size > 0) {
      x = g_("Mul",
             {g_("Sub", {x, g_.list(network.encoder.mean)}), g_.list(network.encoder.scale)});
    }
    for (std::size_t i = 0; i < network.layers.size(); ++i) {
      const FlatNetwork::Layer& layer = network.layers[i];
      if (i > 0) x = g_("Relu", {network.layer_norm ? layer_norm(x) : x});
      const Value weights = g_.constant(layer.weights, {layer.inputs, layer.outputs});
      x = i == 0 && !network.digits.empty() ? one_hot_product(network, x, weights)
                                            : g_("MatMul", {x, weights});
      x = g_("Add", {x, g_.list(layer.biases)});
    }
    return {x, input.valid};
  }

  Value features_of(const FlatNetwork& network, Value x) {
    const auto [channels, height, width, stack] = *spaces_.image;
    const auto& frame = network.encoder.background;
    std::vector<float> background;
    for (int i = 0; i < stack; ++i) background.insert(background.end(), frame.begin(), frame.end());
    x = g_("Mul", {g_("Sub", {x, g_.constant(background, {channels, height, width})}),
                   g_.list(network.encoder.scale)});
    for (const auto& [shape, stride, below, beside, weights, biases] : network.convolutions) {
      const Value filters = g_.constant(weights, Ints(shape.begin(), shape.end()));
      x = g_("Relu",
             {g_("Conv", {x, filters, g_.list(biases)},
                 {{"strides", Ints{stride, stride}}, {"pads", Ints{0, 0, below, beside}}})});
    }
    return g_("Flatten", {g_("Transpose", {x}, {{"perm", Ints{0, 2, 3, 1}}})});
  }

  Value one_hot_product(const FlatNetwork& network, const Value& state, const Value& weights) {
    Ints strides, sizes, firsts;
    for (const auto [stride, size, first] : network.digits) {
      strides.push_back(stride);
      sizes.push_back(size);
      firsts.push_back(first);
    }
    const Value digits = g_("Mod", {g_("Div", {state, g_.list(strides)}), g_.list(sizes)});
    const Value rows = g_("Gather", {weights, g_("Add", {digits, g_.list(firsts)})});
    return g_("ReduceSum", {rows, axis_1()}, {{"keepdims", 0}});
  }

  Value layer_norm(const Value& x) {
    const auto mean = [&](const Value& of) { return g_("ReduceMean", {of}, {{"axes", Ints{1}}}); };
    const Value centred = g_("Sub", {x, mean(x)});
    const Value variance = mean(g_("Mul", {centred, centred}));
    return g_("Div",
              {centred, g_("Sqrt", {g_("Add", {variance, g_.scalar(nn::layer_norm_epsilon)})})});
  }

  void choose(const Verdict& verdict) {
    const Value given = g_.input("mask", Graph::boolean, {"masks", spaces_.actions});
    g_.constant(std::vector<std::uint8_t>(spaces_.actions, 1), {1, spaces_.actions}, given);
    const Value mask = g_("Expand", {given, g_("Shape", {verdict.q})});
    const Value no_value = g_.scalar(rules::no_value);
    const auto masked = [&](const Value& q) { return g_("Where", {mask, q, no_value}); };
    const auto at = [&](const Value& row, const Value& action) {
      return g_("GatherElements", {row, action}, {{"axis", 1}});
    };

    // An action that the mask allows comes before one that it does not, even if it has no value.
    const Value ranks = g_("Max", {verdict.q, g_.scalar(std::numeric_limits<float>::lowest())});
    Value action = g_("ArgMax", {masked(ranks)}, {{"axis", 1}});
    if (!verdict.stored.empty()) {
      const Value keeps = g_("And", {verdict.known, at(mask, verdict.stored)});
      action = g_("Where", {keeps, verdict.stored, action});
    }
    const Value q = masked(verdict.q);
    const Value known = g_("And", {verdict.known, g_("Greater", {at(q, action), no_value})});
    g_.output(q, "q", Graph::float32, {"batch", spaces_.actions});
    g_.output(flat(action), "action", Graph::int64, {"batch"});
    g_.output(flat(known), "known", Graph::boolean, {"batch"});
  }

  Value is_below(const Value& number, State count) {
    const State last = std::min<State>(count - 1, std::numeric_limits<std::int64_t>::max());
    return g_("And", {g_("GreaterOrEqual", {number, integer(0)}),
                      g_("LessOrEqual", {number, integer(last)})});
  }

  Value integer(std::int64_t number) { return g_.scalar(number); }
  Value axis_1() { return g_.list(Ints{1}); }
  Value flat(const Value& column) { return g_("Squeeze", {column, axis_1()}); }

  void note(std::string_view key, const std::vector<std::string>& labels) {
    std::vector<std::string> texts;
    for (const std::string& label : labels) texts.push_back(json_text(label));
    if (!texts.empty()) g_.note(key, fmt::format("[{}]", fmt::join(texts, ",")));
  }

  const Spaces& spaces_;
  Graph g_;
};

}  // namespace

void write_onnx(const Policy& policy, std::ostream& out) {
  out << Builder(policy.spaces()).model(flatten(policy));
}

}  // namespace qlearn::present
