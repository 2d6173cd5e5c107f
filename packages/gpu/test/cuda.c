// A stand-in for libcuda. Its kernels take time and no CPU, and a thread that waits for one spins, as CUDA's do.
#include "stand-in.h"

static State *state;

int open_card(int card, int mebibytes) {
  if (!state) state = open_state();
  open("/dev/nvidia-uvm", O_RDONLY);
  int at = __atomic_fetch_add(&state->count, 1, __ATOMIC_SEQ_CST);
  state->contexts[at] = (Context){getpid(), card, (uint64_t)mebibytes << 20, 0, 0};
  return at;
}

void launch(int at, int milliseconds) {
  Context *context = &state->contexts[at];
  uint64_t now = now_ns();
  context->until_ns = (context->until_ns > now ? context->until_ns : now) + milliseconds * 1000000ull;
  context->busy_ns += milliseconds * 1000000ull;
}

void synchronise(int at) {
  while (now_ns() < state->contexts[at].until_ns) {}
}

void copy(int milliseconds) {
  for (uint64_t until = now_ns() + milliseconds * 1000000ull; now_ns() < until;) {}
}
