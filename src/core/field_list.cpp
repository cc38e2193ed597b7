#include <array>

#include "core/fields.hpp"

namespace qlearn {
namespace {

using enum Field::Group;

constexpr double most_steps = 1e18;
constexpr Field::Range chance{0, 1};
constexpr Field::Range from_zero{0, most_steps};
constexpr Field::Range from_one{1, most_steps};
constexpr Field::Range any;
constexpr Algos dqn_only = only(Algo::dqn);

constexpr auto algo_choices = std::to_array<Choice>({
    {"q", "Q-learning on a table"},
    {"double-q", "two tables that value each other's choices, against overestimation"},
    {"sarsa", "learns the value of its own exploring behaviour"},
    {"expected-sarsa", "SARSA, averaged over the next action"},
    {"q-lambda", "Watkins's Q(lambda): credit flows back along the episode"},
    {"dyna-q", "Q-learning that also replays a model learned from experience"},
    {"prioritized-sweeping", "plans on a learned model, largest errors first"},
    {"dqn", "a deep Q-network, with replay and a target network"},
    {"pqn", "a deep Q-network that learns Q(lambda) from many episodes at once, with no replay"},
});

constexpr auto explore_choices = std::to_array<Choice>({
    {"auto", "chosen to suit the world"},
    {"epsilon", "a random action with chance epsilon"},
    {"boltzmann", "chances in proportion to k^Q"},
    {"random", "always a random action"},
    {"greedy", "always a best action"},
    {"ucb", "the action whose value could be highest"},
});

constexpr auto loss_choices = std::to_array<Choice>({
    {"squared", "the squared TD error, which learns the mean return"},
    {"huber", "squared up to one typical reward and linear beyond, which discounts rare outcomes"},
});

constexpr auto cnn_choices = std::to_array<Choice>({
    {"nature", "three layers, for images of 36 pixels a side or more"},
    {"small", "one layer of 16 filters, 3 pixels a side"},
    {"padded", "nature, with zeros added to the image so that its windows reach every pixel"},
});

constexpr auto precision_choices = std::to_array<Choice>({
    {"f32", "32-bit floats throughout"},
    {"bf16", "16-bit inputs to convolutions and large layers, with 32-bit weights and sums"},
});

constexpr auto device_choices = std::to_array<Choice>({
    {"cpu", "the processor"},
    {"cuda", "an NVIDIA GPU"},
});

// clang-format off
constexpr auto field_list = std::to_array<Field>({
    {"algo", &Settings::algo, common,
     "The algorithm (default: q where a table can cover the states, otherwise dqn)"},
    {"steps", &Settings::steps, common,
     "Take exactly this many steps (default: stop when the task is learned)", "", from_one},
    {"episodes", &Settings::episodes, common,
     "Stop after this many episodes", "", from_one},
    {"gamma", &Settings::gamma, common,
     "The discount (default: the world's own)", "", chance},
    {"seed", &Settings::seed, common,
     "The same seed and settings give the same result", "0", {0, 0x1p63}},
    {"seeds", &Settings::seeds, common,
     "Train this many runs, counting up from seed (default: one, and 5 in a sweep)", "", {1, 1000}},
    {"vary", &Settings::vary, common,
     "What a sweep tries, as in gamma=0.9,0.99 or hidden=64x64,256x256; repeat it for more"},
    {"out", &Settings::out, common,
     "The run folder (default: a new one under runs/)"},

    {"envs", &Settings::envs, run,
     "Episodes played side by side (default: many for pqn, images or a fast table, else 1)",
     "", {1, 4096}},
    {"threads", &Settings::threads, run,
     "The cores to use, for one large network or for that many seeds side by side (default: all)", "", {1, 4096}},
    {"max_episode_steps", &Settings::max_episode_steps, run,
     "Cut episodes at this length; 0 means never (default: the world's own limit)", "", from_zero},
    {"eval_every", &Settings::eval_every, run,
     "Steps between evaluations; 0 means only at the end (default: 0 for a table, otherwise 2500)",
     "", from_zero},
    {"eval_episodes", &Settings::eval_episodes, run,
     "Fresh episodes behind the final score", "100", {1, 1e9}},
    {"stop_at", &Settings::stop_at, run,
     "Stop once the mean return clears this (default for a network: the world's threshold)"},
    {"checkpoint_every", &Settings::checkpoint_every, run,
     "Seconds between checkpoints; 0 means only when the run stops", "60", {0, 1e9}},
    {"resume", &Settings::resume, run,
     "Continue the run in the out folder; a larger steps or episodes extends it"},
    {"init_from", &Settings::init_from, run,
     "Start from the policy of this run folder"},
    {"record", &Settings::record, run,
     "Write the transitions to this new CSV file, as a log that fit reads"},
    {"workers", &Settings::workers, run,
     "Step a slow Python environment in this many processes", "", {1, 4096}},
    {"ray", &Settings::ray, run,
     "Put the runs or the workers on Ray: local, auto, or a cluster's HOST:PORT"},
    {"trace", &Settings::trace, run,
     "Play one episode at a time, and print the arithmetic of this many first updates", "",
     {0, 1e6}, only(Algo::q, Algo::double_q, Algo::sarsa, Algo::expected_sarsa)},

    {"explore", &Settings::explore, exploring,
     "How to explore: auto, epsilon, boltzmann, random, greedy or ucb"},
    {"epsilon", &Settings::epsilon, exploring,
     "The chance of a random action: 0.1, or FROM:TO:STEPS as in 1:0.05:10000", "", chance},
    {"boltzmann_k", &Settings::boltzmann_k, exploring,
     "Boltzmann exploring picks in proportion to k^Q", "2", {1, 1e30}},

    {"alpha", &Settings::alpha, table,
     "The step size: a constant, visits:0.6 for n^-0.6, or auto", "auto", {1e-9, 1}, table_algos},
    {"initial_q", &Settings::initial_q, table,
     "The value that every action starts with (default: optimistic, or 0)", "", any, table_algos},
    {"bins", &Settings::bins, table,
     "Cut each number of an observation into this many ranges: 20, or one count each as in 6,12",
     "", {1, 65'536}, table_algos},
    {"trace_decay", &Settings::trace_decay, table,
     "Lambda: how far back an error is credited", "0.8", chance,
     only(Algo::q_lambda, Algo::pqn)},
    {"planning_steps", &Settings::planning_steps, table,
     "Updates from the learned model for each real step", "10", {0, 1e6},
     only(Algo::dyna_q, Algo::prioritized_sweeping)},

    {"hidden", &Settings::hidden, network,
     "The widths of the hidden layers; dqn takes 128,128 for more than four inputs", "64,64", {1, 16'384}, network_algos},
    {"cnn", &Settings::cnn, network,
     "The convolutions that look at an image: nature, padded or small (default: by the image's size)", "",
     any, network_algos},
    {"batch_size", &Settings::batch_size, network,
     "Transitions in one update; 32 for images, or for a few numbers in a fast world", "64", {1, 65'536}, network_algos},
    {"learning_rate", &Settings::learning_rate, network,
     "Adam's step size", "0.001", {1e-12, 10}, network_algos},
    {"train_every", &Settings::train_every, network,
     "Steps between updates; 0 means only when an agent is told to learn", "2", from_zero,
     network_algos},
    {"target_every", &Settings::target_every, network,
     "Updates between moves of the target network (default: 125 or 250, or 1 where tau is below 1)",
     "", from_one, dqn_only},
    {"tau", &Settings::tau, network,
     "The share of the way that the target network moves; 1 copies", "1", {1e-6, 1}, dqn_only},
    {"buffer_size", &Settings::buffer_size, network,
     "Transitions kept for replay (default: 100000, or 20000 where n_step is above 1 and there "
     "are no images; for pqn one rollout, of 32 for each of envs)",
     "", {1, 4e9}, network_algos},
    {"warmup", &Settings::warmup, network,
     "Steps before the first update", "1000", from_zero, dqn_only},
    {"n_step", &Settings::n_step, network,
     "Steps of real reward in a target (default: 3 where epsilon settles at 0.1 or less, else 1)",
     "", {1, 1000}, dqn_only},
    {"loss", &Settings::loss, network,
     "What an error costs: squared, or huber, which gives rare outcomes less than their due",
     "squared", any, network_algos},
    {"clip_norm", &Settings::clip_norm, network,
     "Shorten a longer gradient to this length; 0 means never", "0", {0, 1e9}, network_algos},
    {"double", &Settings::double_q, network,
     "Double DQN targets, against overestimation", "true", any, dqn_only},
    {"layer_norm", &Settings::layer_norm, network,
     "Normalise each hidden layer", "true", any, network_algos},
    {"normalize", &Settings::normalize, network,
     "Scale observations and rewards by their running size", "true", any, network_algos},
    {"dueling", &Settings::dueling, network,
     "Learn a state's value apart from its actions' advantages (pqn does so only on images)", "true", any, network_algos},
    {"prioritized", &Settings::prioritized, network,
     "Replay transitions with large errors more often", "false", any, dqn_only},
    {"noisy", &Settings::noisy, network,
     "Explore by learned noise in the weights", "false", any, network_algos},
    {"munchausen", &Settings::munchausen, network,
     "Munchausen targets, which widen the best action's lead", "false", any, dqn_only},
    {"clip_rewards", &Settings::clip_rewards, network,
     "Learn from each reward's sign, and one life at a time, as on Atari; scores stay true", "false", any,
     network_algos},
    {"precision", &Settings::precision, network,
     "f32 or bf16 (default: bf16 for cnn nature if the hardware has it, but not for Atari on a CPU)", "", any,
     network_algos},
    {"device", &Settings::device, network,
     "Where a network learns: cpu, or cuda for an NVIDIA GPU", "cpu", any, network_algos},

    {"start", &Settings::start, world,
     "Where episodes start: ROW,COL from 0, a state's label, or a file of states and probabilities"},
    {"goal", &Settings::goal, world,
     "Where episodes end: ROW,COL from 0, or a state's label"},
    {"legend", &Settings::legend, world,
     "A maze's own symbols, as in 'A=start,B=goal,*=wall'"},
    {"goal_reward", &Settings::goal_reward, world,
     "The reward for entering the goal"},
    {"step_reward", &Settings::step_reward, world,
     "The reward for any other move"},
    {"slip", &Settings::slip, world,
     "The chance of moving sideways instead", "", chance},
    {"pixels", &Settings::pixels, world,
     "Show a grid world to the learner as an image", "", any, network_algos},
    {"world_arg", &Settings::world_arg, world,
     "KEY=VALUE for gymnasium.make; repeat it, or put commas between several"},

    {"columns", &Settings::columns, log,
     "What a log's columns mean, by name or position from 0, as in state=region+age,action=offer"},
    {"categorical", &Settings::categorical, log,
     "The state's columns that hold categories and not amounts, as in region,plan (or all, none)"},
    {"min_count", &Settings::min_count, log,
     "Recommend only actions logged at least this often in the state", "", from_one, table_algos},
    {"pessimism", &Settings::pessimism, log,
     "Lower each action's value by this many standard errors", "", {0, 1e6}, table_algos},
    {"cql", &Settings::cql, log,
     "The weight of the penalty on actions that the log does not take", "", {0, 1e6},
     dqn_only},
});
// clang-format on

}  // namespace

std::span<const Choice> choices(Algo /*kind*/) {
  return algo_choices;
}

std::span<const Choice> choices(Explore /*kind*/) {
  return explore_choices;
}

std::span<const Choice> choices(Loss /*kind*/) {
  return loss_choices;
}

std::span<const Choice> choices(Cnn /*kind*/) {
  return cnn_choices;
}

std::span<const Choice> choices(Precision /*kind*/) {
  return precision_choices;
}

std::span<const Choice> choices(Device /*kind*/) {
  return device_choices;
}

std::span<const Field> fields() {
  return field_list;
}

}  // namespace qlearn
