#pragma once

#include <csignal>

namespace qlearn::cli {

/// While it lives, the first SIGINT or SIGTERM is only noted, so that a run can save itself.
/// A second one has its usual effect.
class Interrupts {
 public:
  Interrupts() {
    requested_ = 0;
    struct sigaction noting{};
    noting.sa_handler = [](int /*signal*/) { requested_ = 1; };
    noting.sa_flags = SA_RESETHAND | SA_RESTART;
    sigaction(SIGINT, &noting, &earlier_interrupt_);
    sigaction(SIGTERM, &noting, &earlier_terminate_);
  }
  Interrupts(const Interrupts&) = delete;
  Interrupts& operator=(const Interrupts&) = delete;
  ~Interrupts() {
    sigaction(SIGINT, &earlier_interrupt_, nullptr);
    sigaction(SIGTERM, &earlier_terminate_, nullptr);
  }

  bool requested() const { return requested_ != 0; }

 private:
  static inline volatile std::sig_atomic_t requested_ =
      0;  // A signal handler can reach nothing else.
  struct sigaction earlier_interrupt_{}, earlier_terminate_{};
};

}  // namespace qlearn::cli
