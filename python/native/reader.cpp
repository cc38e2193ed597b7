#include "reader.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include <fmt/ranges.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "core/fail.hpp"

namespace qlearn::python {
namespace {

using Shape = std::span<const Py_ssize_t>;

std::string brief(nb::handle value) {
  return nb::cast<std::string>(nb::module_::import_("reprlib").attr("repr")(value));
}

/// An object's memory, if it lies in one piece in C's order.
class Buffer {
 public:
  explicit Buffer(nb::handle object)
      : is_open_(PyObject_GetBuffer(object.ptr(), &view_, PyBUF_C_CONTIGUOUS | PyBUF_FORMAT) == 0) {
    if (!is_open_) PyErr_Clear();
  }
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() {
    if (is_open_) PyBuffer_Release(&view_);
  }

  Shape shape() const { return {view_.shape, static_cast<std::size_t>(view_.ndim)}; }

  /// False unless it has this shape and one of the usual types.
  bool copy_to(std::span<float> out, Shape wanted) const {
    if (!is_open_ || !std::ranges::equal(shape(), wanted)) return false;
    return copy_as<float>("f", out) || copy_as<double>("d", out) ||
           copy_as<std::int8_t>("b", out) || copy_as<std::uint8_t>("B", out) ||
           copy_as<std::uint8_t>("?", out) || copy_as<long>("l", out);
  }

 private:
  template <class Number>
  bool copy_as(std::string_view format, std::span<float> out) const {
    if (view_.format != format) return false;
    std::copy_n(static_cast<const Number*>(view_.buf), out.size(), out.begin());
    return true;
  }

  Py_buffer view_{};
  bool is_open_;
};

void read_numbers(nb::handle numbers, std::string_view role, Shape shape, std::span<float> out) {
  if (Buffer(numbers).copy_to(out, shape)) return;
  nb::object array;
  try {
    array = nb::module_::import_("numpy").attr("asarray")(numbers, "float32", "C");
  } catch (const nb::python_error& error) {
    if (!error.matches(PyExc_ValueError) && !error.matches(PyExc_TypeError)) throw;
    refuse("the {} must be an array of numbers, not {}", role, brief(numbers));
  }
  if (const Buffer converted(array); !converted.copy_to(out, shape)) {
    refuse("the {} has the shape ({}), but it must have the shape ({})", role,
           fmt::join(converted.shape(), ", "), fmt::join(shape, ", "));
  }
}

State to_state(nb::handle state) {
  const long long number = PyLong_AsLongLong(state.ptr());
  if (number == -1 && PyErr_Occurred() != nullptr) {
    PyErr_Clear();
    refuse("the observation must be one whole number, not {}", brief(state));
  }
  return static_cast<State>(number);
}

}  // namespace

Spaces spaces_of(nb::handle codec) {
  const auto kind = nb::cast<std::string>(codec.attr("kind"));
  const auto actions = nb::cast<int>(codec.attr("actions").attr("count"));
  Spaces spaces = Spaces::keyed(actions);
  if (kind == "finite") {
    spaces = Spaces::finite(nb::cast<State>(codec.attr("states")), actions);
    const auto factors = nb::cast<std::vector<State>>(codec.attr("factors"));
    if (factors.size() > 1) spaces.factors = factors;
  } else if (kind == "image") {
    const auto size = [&](const char* name) {
      return nb::cast<int>(codec.attr("image").attr(name));
    };
    spaces =
        Spaces::pixels({size("channels"), size("height"), size("width"), size("stack")}, actions);
  } else if (kind == "vector") {
    auto bounds = nb::cast<std::vector<std::vector<float>>>(codec.attr("bounds")());
    spaces = Spaces::vector(static_cast<int>(bounds[0].size()), actions);
    spaces.low = std::move(bounds[0]);
    spaces.high = std::move(bounds[1]);
  }
  spaces.masked = !codec.attr("mask_source").is_none();
  spaces.encoding = nb::cast<std::string>(codec.attr("to_json")());
  return spaces;
}

Reader::Reader(nb::handle codec)
    : encode_(codec.attr("encode")),
      expand_mask_(codec.attr("actions").attr("expand_mask")),
      shape_(nb::cast<std::vector<Py_ssize_t>>(codec.attr("shape"))),
      flags_(nb::cast<std::size_t>(codec.attr("actions").attr("count"))) {}

void Reader::read(nb::handle observation, Observations& into, int lane) const {
  const nb::object plain = encode_.is_none() ? nb::borrow(observation) : call(encode_, observation);
  if (into.image_bytes > 0) {
    const auto pixels =
        nb::cast<nb::ndarray<const std::uint8_t, nb::c_contig, nb::device::cpu>>(plain);
    if (pixels.size() != into.image_bytes) refuse("the image is not of the policy's size");
    std::copy_n(pixels.data(), pixels.size(), into.pixels_of(lane).begin());
  } else if (into.size == 0) {
    into.states[lane] = to_state(plain);
  } else {
    read_numbers(plain, "observation", shape_, into.values_of(lane));
  }
}

void Reader::read_mask(nb::handle mask, Observations& into, int lane) {
  const auto words = into.allowed_of(lane);
  if (mask.is_none()) return Mask().copy_to(words, into.actions);
  const nb::object flags = expand_mask_.is_none() ? nb::borrow(mask) : call(expand_mask_, mask);
  read_numbers(flags, "action mask", std::array{std::ssize(flags_)}, flags_);
  std::ranges::fill(words, 0);
  for (Action action = 0; action < into.actions; ++action) {
    if (flags_[action] == 1) {
      allow(words, action);
    } else if (flags_[action] != 0) {
      refuse("an action mask holds 1 for an allowed action and 0 for any other, not {}",
             flags_[action]);
    }
  }
}

double to_reward(nb::handle reward) {
  const double number = PyFloat_AsDouble(reward.ptr());
  if (number == -1 && PyErr_Occurred() != nullptr) {
    PyErr_Clear();
    refuse("the reward must be one number, not {}", brief(reward));
  }
  return number;
}

bool to_flag(nb::handle flag) {
  const int truth = PyObject_IsTrue(flag.ptr());
  if (truth < 0) nb::raise_python_error();
  return truth != 0;
}

}  // namespace qlearn::python
