#include <algorithm>
#include <cctype>
#include <cmath>

#include "core/text.hpp"
#include "present/export.hpp"
#include "present/export_parts.hpp"

namespace qlearn::present {
namespace {

// In the C below, $ stands for the header's name and @ for the same in capitals.

constexpr std::string_view choose_code = R"(
typedef struct {
  int action; /* The best of the allowed actions. */
  int known;  /* 0 if that is only a guess. */
} $_choice;

/* Rules out what is not allowed, and keeps the `stored` action if it can. */
static inline $_choice $_choose(float *q, const unsigned char *allowed, int stored, int known) {
  $_choice choice = {-1, 0};
  for (int a = 0; a < @_ACTIONS; ++a) {
    if (allowed && !allowed[a]) q[a] = -INFINITY;
    else if (choice.action < 0 || q[a] > q[choice.action]) choice.action = a;
  }
  if (stored >= 0 && (!allowed || allowed[stored])) choice.action = stored;
  if (choice.action < 0) choice.action = 0;
  choice.known = known && q[choice.action] > -INFINITY;
  return choice;
}
)";

constexpr std::string_view bins_code = R"(  uint64_t state = 0;
  for (int i = 0; i < @_INPUTS; ++i) {
    const double raw = observation[i];
    const double x = $_squashed[i] ? raw / (1 + (raw < 0 ? -raw : raw)) : raw;
    const double bin = x > $_low[i] ? (x - $_low[i]) / ($_high[i] - $_low[i]) * $_bins[i] : 0;
    state = state * (uint64_t)$_bins[i] + (uint64_t)(bin < $_bins[i] - 1 ? bin : $_bins[i] - 1);
  }
)";

constexpr std::string_view dense_row_code =
    "  const size_t row = state < @_ROWS ? (size_t)state : @_ROWS;\n";

constexpr std::string_view hashed_row_code = R"(  size_t row = 0;
  for (size_t end = @_ROWS; row < end;) {
    const size_t middle = row + (end - row) / 2;
    if ($_keys[middle] < state) row = middle + 1;
    else end = middle;
  }
  if ($_keys[row] != state) row = @_ROWS;
)";

constexpr std::string_view table_code =
    R"(  for (size_t a = 0; a < @_ACTIONS; ++a) q[a] = $_q[row * @_ACTIONS + a];
  return $_choose(q, allowed, $_action[row], valid && $_action[row] >= 0);
}
)";

constexpr std::string_view layer_code = R"(
static inline void $_add_row(float *out, int outputs, const float *weights, size_t row, float by) {
  for (int i = 0; i < outputs; ++i) out[i] += by * weights[row * (size_t)outputs + (size_t)i];
}

static inline void $_dense(const float *in, size_t inputs, const float *weights,
                           const float *biases, float *out, int outputs) {
  for (int i = 0; i < outputs; ++i) out[i] = 0;
  for (size_t row = 0; row < inputs; ++row) $_add_row(out, outputs, weights, row, in[row]);
  $_add_row(out, outputs, biases, 0, 1);
}

static inline void $_relu(float *x, int size) {
  for (int i = 0; i < size; ++i) x[i] = x[i] < 0 ? 0 : x[i];
}
)";

constexpr std::string_view layer_norm_code = R"(
static inline void $_layer_norm(float *x, int size) {
  float mean = 0, variance = @_EPSILON;
  for (int i = 0; i < size; ++i) mean += x[i] / (float)size;
  for (int i = 0; i < size; ++i) variance += (x[i] - mean) * (x[i] - mean) / (float)size;
  /* Newton's square root, so that there is no library to link. */
  float root = 1 + variance;
  for (float next; (next = (root + variance / root) / 2) < root;) root = next;
  for (int i = 0; i < size; ++i) x[i] = (x[i] - mean) / root;
}
)";

/// Escapes all that could end a string or a comment, or begin a trigraph.
std::string literal(const std::string& text) {
  std::string escaped;
  for (const unsigned char c : text) {
    const bool is_plain = c >= ' ' && c <= '~' && !std::string_view(R"("\?*)").contains(c);
    escaped += is_plain ? std::string(1, c) : fmt::format("\\{:03o}", c);
  }
  return '"' + escaped + '"';
}

std::string fractional(const std::string& digits) {
  return digits.find_first_of(".e") == std::string::npos ? digits + ".0" : digits;
}

std::string literal(double number) {
  return fractional(fmt::to_string(number));
}

std::string literal(float number) {
  return std::isfinite(number) ? fractional(fmt::to_string(number)) + 'f' : "-INFINITY";
}

std::string literal(int number) {
  return fmt::to_string(number);
}

std::string literal(State number) {
  return fmt::format("{}u", number);
}

class Header {
 public:
  Header(const Spaces& spaces, std::string_view name, std::ostream& out)
      : spaces_(spaces), name_(lowercase(name)), out_(out) {
    std::ranges::replace_if(
        name_, [](unsigned char c) { return c > 127 || !std::isalnum(c); }, '_');
    if (name_.empty() || std::isalpha(name_[0]) == 0) name_.insert(0, "policy_");
    for (const char c : name_) capitals_ += static_cast<char>(std::toupper(c));
  }

  void write(const std::variant<FlatTable, FlatNetwork>& policy) {
    introduce();
    code("#ifndef @_QLEARN_H\n#define @_QLEARN_H\n\n");
    code("#include <math.h>\n#include <stddef.h>\n#include <stdint.h>\n\n");
    define("ACTIONS", spaces_.actions);
    if (spaces_.size > 0) define("INPUTS", spaces_.size);
    if (spaces_.states > 0) define("STATES", spaces_.states);
    labels("action", spaces_.action_labels);
    labels("input", spaces_.value_labels);
    labels("state", spaces_.state_labels);
    code(choose_code);
    std::visit([&](const auto& flat) { body(flat); }, policy);
    code("\n#endif\n");
  }

 private:
  std::string_view input() const {
    return spaces_.size > 0 ? "const float *observation" : "uint64_t state";
  }

  void introduce() {
    code(fmt::format(R"(/* A policy from qlearn, in C99. It needs no library and allocates nothing.
 *
 *   $_choice $_act({}, const unsigned char *allowed, float *q);
 *
 * {}
 * `allowed` is NULL, or has a flag for each of the @_ACTIONS actions.
 * `q` receives each action's value: -INFINITY for one that is not allowed.
 * `known` is 0 where the action is only a guess: in a state that a table never acted in,
 * for an input that is out of range or not finite, and where nothing is allowed.
 */
)",
                     input(), input_layout(spaces_)));
  }

  void begin_act() {
    code(fmt::format(
        "\nstatic inline $_choice $_act({}, const unsigned char *allowed, float *q) {{\n",
        input()));
    code(spaces_.states > 0 ? "  const int valid = state < @_STATES;\n" : "  int valid = 1;\n");
    if (spaces_.size == 0) return;
    code("  for (int i = 0; i < @_INPUTS; ++i) valid = valid && isfinite(observation[i]);\n");
  }

  void body(const FlatTable& table) {
    code("\n/* The last row stands for every state that has none of its own. */\n");
    define("ROWS", State{table.rows()});
    array("float", "q", table.q);
    array("int32_t", "action", table.actions);
    if (table.index.is_hashed()) array("uint64_t", "keys", table.keys);
    if (spaces_.size > 0) {
      using Axis = tabular::RowIndex::Axis;
      array("int32_t", "bins", table.index.bins());
      array("double", "low", table.index.axes(), &Axis::low);
      array("double", "high", table.index.axes(), &Axis::high);
      array("char", "squashed", table.index.axes(), &Axis::squashed);
    }
    begin_act();
    if (spaces_.size > 0) code(bins_code);
    code(table.index.is_hashed() ? hashed_row_code : dense_row_code);
    code(table_code);
  }

  void body(const FlatNetwork& network) {
    code(layer_code);
    if (network.layer_norm) {
      code("\n");
      define("EPSILON", nn::layer_norm_epsilon);
      code(layer_norm_code);
    }
    if (spaces_.size > 0) {
      array("float", "mean", network.encoder.mean);
      array("float", "scale", network.encoder.scale);
    }
    for (std::size_t i = 0; i < network.layers.size(); ++i) {
      array("float", fmt::format("weights{}", i), network.layers[i].weights);
      array("float", fmt::format("biases{}", i), network.layers[i].biases);
    }
    begin_act();
    if (spaces_.size > 0) {
      code("  float x0[@_INPUTS];\n");
      code(
          "  for (int i = 0; i < @_INPUTS; ++i) x0[i] = (observation[i] - $_mean[i]) * "
          "$_scale[i];\n");
    }
    for (std::size_t i = 0; i < network.layers.size(); ++i) layer(network, i);
    code("  return $_choose(q, allowed, -1, valid);\n}\n");
  }

  void layer(const FlatNetwork& network, std::size_t i) {
    const int outputs = network.layers[i].outputs;
    const bool is_hidden = i + 1 < network.layers.size();
    const bool is_one_hot = i == 0 && spaces_.size == 0;
    const std::string name = is_hidden ? fmt::format("x{}", i + 1) : "q";
    const std::string out = fmt::format("{}, {}", name, outputs);
    if (is_hidden) code(fmt::format("  float {}[{}];\n", name, outputs));
    code(fmt::format("  $_dense({}, $_weights{}, $_biases{}, {});\n",
                     is_one_hot ? "NULL, 0" : fmt::format("x{}, {}", i, network.layers[i].inputs),
                     i, i, out));
    if (is_one_hot) {
      for (const auto [stride, size, first] : network.digits) {
        code(fmt::format("  $_add_row({}, $_weights0, {}u + (size_t)(state / {}u % {}u), 1);\n",
                         out, first, stride, size));
      }
    }
    if (is_hidden && network.layer_norm) code(fmt::format("  $_layer_norm({});\n", out));
    if (is_hidden) code(fmt::format("  $_relu({});\n", out));
  }

  void labels(std::string_view kind, const std::vector<std::string>& names) {
    if (names.empty()) return;
    array("char *const", fmt::format("{}_labels", kind), names);
    code(fmt::format(
        "static inline const char *$_{0}_label(size_t i) {{ return $_{0}_labels[i]; }}\n", kind));
  }

  void define(std::string_view name, auto value) {
    code(fmt::format("#define @_{} {}\n", name, literal(value)));
  }

  template <class Part = std::identity>
  void array(std::string_view type, std::string_view name, const auto& values, Part part = {}) {
    constexpr std::size_t line_width = 100;
    code(fmt::format("\nstatic const {} $_{}[{}] = {{", type, name, values.size()));
    std::size_t column = line_width;
    for (const auto& value : values) {
      const std::string item = ' ' + literal(std::invoke(part, value)) + ',';
      if (column + item.size() > line_width) {
        out_ << "\n ";
        column = 1;
      }
      out_ << item;
      column += item.size();
    }
    code("\n};\n");
  }

  void code(std::string_view text) {
    for (const char c : text) {
      if (c == '$' || c == '@') {
        out_ << (c == '$' ? name_ : capitals_);
      } else {
        out_ << c;
      }
    }
  }

  const Spaces& spaces_;
  std::string name_, capitals_;
  std::ostream& out_;
};

}  // namespace

void write_c_header(const Policy& policy, std::string_view name, std::ostream& out) {
  if (policy.spaces().image) refuse("a C header has no convolutions. Export this policy as onnx");
  Header(policy.spaces(), name, out).write(flatten(policy));
}

}  // namespace qlearn::present
