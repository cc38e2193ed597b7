#include "run/policy_file.hpp"

#include <nlohmann/json.hpp>

#include "deep/deep.hpp"
#include "run/sealed_file.hpp"
#include "tabular/table_policy.hpp"

namespace qlearn {

NLOHMANN_JSON_SERIALIZE_ENUM(Direction, {{Direction::up, "up"},
                                         {Direction::down, "down"},
                                         {Direction::left, "left"},
                                         {Direction::right, "right"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Spaces::Kind, {{Spaces::Kind::finite, "finite"},
                                            {Spaces::Kind::keyed, "keyed"},
                                            {Spaces::Kind::vector, "vector"},
                                            {Spaces::Kind::image, "image"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Grid, rows, columns, cells, moves, names_states)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Image, channels, height, width, stack)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Feature, column, place, categories, low, high, mean, has_gaps)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Spaces, kind, states, factors, size, actions, masked,
                                   state_labels, action_labels, value_labels, encoding)

namespace run {
namespace {

std::string describe(const Spaces& spaces) {
  nlohmann::json json = spaces;
  if (spaces.grid) json["grid"] = *spaces.grid;
  if (spaces.image) json["image"] = *spaces.image;
  if (!spaces.features.empty()) json["features"] = spaces.features;
  return json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

Spaces read_spaces(const std::string& description, const Tensors& tensors) try {
  const nlohmann::json json =
      nlohmann::json::parse(description, [](int depth, auto /*event*/, nlohmann::json& /*value*/) {
        if (depth > 4) refuse("its description of the spaces is nested too deeply");
        return true;
      });
  auto spaces = json.get<Spaces>();
  if (json.contains("grid")) spaces.grid = json["grid"].get<Grid>();
  if (json.contains("image")) spaces.image = json["image"].get<Image>();
  if (json.contains("features")) json["features"].get_to(spaces.features);
  const Tensor::Shape shape{static_cast<std::size_t>(spaces.size)};
  if (tensors.contains("input.low")) spaces.low = read_tensor<float>(tensors, "input.low", shape);
  if (tensors.contains("input.high"))
    spaces.high = read_tensor<float>(tensors, "input.high", shape);
  spaces.check();
  return spaces;
} catch (const nlohmann::json::exception&) {
  refuse("its description of the spaces is damaged");
}

}  // namespace

std::vector<std::byte> policy_bytes(const StoredPolicy& policy) {
  const Spaces& spaces = policy.spaces();
  Tensors tensors = policy.tensors();
  // Bounds are tensors because JSON has no infinity.
  if (!spaces.low.empty()) tensors["input.low"] = Tensor::of(spaces.low, {spaces.low.size()});
  if (!spaces.high.empty()) tensors["input.high"] = Tensor::of(spaces.high, {spaces.high.size()});

  io::Safetensors file = new_sealed_file("policy");
  file.metadata["kind"] = policy.kind();
  file.metadata["spaces"] = describe(spaces);
  return sealed_bytes(std::move(file), tensors);
}

std::shared_ptr<const StoredPolicy> parse_policy(std::span<const std::byte> bytes,
                                                 std::string_view name) try {
  io::Safetensors file = open_sealed_file(bytes, "policy");
  const Tensors tensors = tensors_in(file);
  Spaces spaces = read_spaces(file.metadata["spaces"], tensors);
  const std::string& kind = file.metadata["kind"];
  if (kind == "table" && spaces.image) refuse("it holds a table of images");
  if (kind == "table") return tabular::TablePolicy::read(std::move(spaces), tensors);
  if (kind == "network") return deep::read_policy(std::move(spaces), tensors);
  refuse("it holds a policy of the unknown kind '{}'", kind);
} catch (const InputError& error) {
  refuse("cannot open {}: {}", name, error.what());
}

}  // namespace run
}  // namespace qlearn
