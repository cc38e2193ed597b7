#include "agent.hpp"

#include <array>

#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "io/files.hpp"
#include "qlearn/qlearn.hpp"
#include "reader.hpp"
#include "worlds.hpp"

namespace qlearn::python {
namespace {

Spaces with_masks(Spaces spaces) {
  spaces.masked = true;
  return spaces;
}

class Actor {
 public:
  Actor(Agent& agent, nb::handle codec)
      : agent_(agent), reader_(codec), seen_(with_masks(agent.spaces()), 2) {}

  Action act(nb::handle observation, nb::handle mask, bool explore, int stream) {
    read(observation, mask, from);
    return explore ? agent_.explore(seen_[from], seen_.mask(from), stream)
                   : agent_.act(seen_[from], seen_.mask(from));
  }

  void observe(nb::handle observation, Action action, nb::handle reward,
               nb::handle next_observation, nb::handle terminated, nb::handle truncated,
               nb::handle next_mask, int stream) {
    reader_.read(observation, seen_, from);
    read(next_observation, next_mask, next);
    // An environment may write each observation into the same array.
    const auto explored = observation.is(next_observation) && !PyLong_Check(observation.ptr())
                              ? agent_.explored(stream)
                              : std::nullopt;
    agent_.observe({explored.value_or(seen_[from]), action, to_reward(reward), seen_[next],
                    to_flag(terminated), to_flag(truncated), seen_.mask(next)},
                   stream);
  }

  void q_values(nb::handle observation, nb::handle mask,
                const nb::ndarray<float, nb::ndim<1>, nb::c_contig, nb::device::cpu>& q) {
    read(observation, mask, from);
    agent_.q_values(seen_[from], {q.data(), q.size()});
    for (Action action = 0; action < seen_.actions; ++action) {
      if (!seen_.mask(from).allows(action)) q(action) = -INFINITY;
    }
  }

 private:
  static constexpr int from = 0, next = 1;

  void read(nb::handle observation, nb::handle mask, int lane) {
    reader_.read(observation, seen_, lane);
    reader_.read_mask(mask, seen_, lane);
  }

  Agent& agent_;
  Reader reader_;
  Observations seen_;
};

}  // namespace

void bind_agent(nb::module_& module) {
  nb::enum_<Format>(module, "Format")
      .value("csv", Format::csv)
      .value("onnx", Format::onnx)
      .value("c", Format::c);

  nb::class_<Spaces>(module, "Spaces")
      .def_ro("states", &Spaces::states)
      .def_ro("size", &Spaces::size)
      .def_ro("actions", &Spaces::actions)
      .def_ro("encoding", &Spaces::encoding)
      .def_prop_ro("parts", [](const Spaces& spaces) { return spaces.features.size(); })
      .def_prop_ro("image",
                   [](const Spaces& spaces) -> nb::object {
                     if (spaces.kind != Spaces::Kind::image) return nb::none();
                     const auto [channels, height, width, stack] = *spaces.image;
                     return nb::make_tuple(channels, height, width, stack);
                   })
      .def("find_state", &Spaces::find_state)
      .def("describe", &Spaces::describe)
      .def("action_label", &Spaces::action_label);

  nb::class_<Agent>(module, "Agent")
      .def_static("new",
                  [](nb::handle codec, const nb::dict& settings) {
                    return Agent(spaces_of(codec), to_settings(settings));
                  })
      .def_static("load",
                  [](const std::filesystem::path& folder, const nb::dict& changes) {
                    return Agent(load(folder), to_settings(changes));
                  })
      .def("spaces", &Agent::spaces, nb::rv_policy::copy)
      .def("settings", [](const Agent& agent) { return to_texts(agent.settings()); })
      .def("world", [](const Agent& agent) { return agent.run().world; })
      .def("metrics", [](const Agent& agent) { return agent.run().records.metrics; })
      .def("page", [](const Agent& agent) { return report(std::array{agent.run()}); })
      .def("learn", &Agent::learn)
      .def("export",
           [](const Agent& agent, Format format, const std::filesystem::path& file) {
             export_policy(agent.run(), format, file);
           })
      .def("save", [](const Agent& agent, const std::filesystem::path& folder) {
        save(agent.run(), folder);
      });

  module.def("report", [](const nb::list& shown, const std::filesystem::path& file) {
    std::vector<Run> runs;
    for (const nb::handle one : shown) {
      std::ranges::move(nb::isinstance<Agent>(one) ? std::vector{nb::cast<const Agent&>(one).run()}
                                                   : load_all(nb::cast<std::filesystem::path>(one)),
                        std::back_inserter(runs));
    }
    io::write_new_file(file, [&](std::ostream& out) { out << report(runs); });
  });

  const auto any = nb::arg().none();
  nb::class_<Actor>(module, "Actor")
      .def(nb::init<Agent&, nb::handle>(), nb::keep_alive<1, 2>())
      .def("act", &Actor::act, any, any, nb::arg(), nb::arg())
      .def("observe", &Actor::observe, any, nb::arg(), any, any, any, any, any, nb::arg())
      .def("q_values", &Actor::q_values, any, any, nb::arg().noconvert());
}

}  // namespace qlearn::python
