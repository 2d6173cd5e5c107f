// Preloaded into an MPI job, it times each rank's calls. It does nothing until a process calls MPI, never prints,
// and hands every call on with its arguments and result untouched, whichever MPI the program uses.
#define _GNU_SOURCE
// It is loaded into programs of any C library, and these would have it call names that only glibc has.
#undef _FORTIFY_SOURCE
#undef _FILE_OFFSET_BITS
#undef _TIME_BITS
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

// A handle is an int in MPICH and a pointer in Open MPI. On Linux either takes one register or one slot of the stack,
// so arguments that are carried as whole words reach both intact.
typedef intptr_t Word;

#include "calls.h"
#include "counters.h"
#include "objects.h"
#include "library.h"
#include "payload.h"

// Two polls this close have no work between them, so the gap is waiting too.
#define POLL_GAP_NS 1000
#define ADD(counter, amount) __atomic_fetch_add(&(counter), amount, __ATOMIC_RELAXED)

#define WORDS_0(each)
#define WORDS_1(each) each(0)
#define WORDS_2(each) WORDS_1(each), each(1)
#define WORDS_3(each) WORDS_2(each), each(2)
#define WORDS_4(each) WORDS_3(each), each(3)
#define WORDS_5(each) WORDS_4(each), each(4)
#define WORDS_6(each) WORDS_5(each), each(5)
#define WORDS_7(each) WORDS_6(each), each(6)
#define WORDS_8(each) WORDS_7(each), each(7)
#define WORDS_9(each) WORDS_8(each), each(8)
#define WORDS_10(each) WORDS_9(each), each(9)
#define WORDS_11(each) WORDS_10(each), each(10)
#define WORDS_12(each) WORDS_11(each), each(11)
#define PARAMETER(at) Word word##at
#define ARGUMENT(at) word##at
#define ELEMENT(at) args[at]

// The caller clears the stack, so a function that takes fewer words ignores the rest.
typedef int (*Function)(WORDS_12(PARAMETER));

// A call has up to four names: MPI_Send, PMPI_Send, MPI_Send_c and PMPI_Send_c.
enum { PLAIN = 0, PMPI = 1, LARGE = 2, FORMS = 4 };

#define AS_CALL(name, words, kind, payload) {"MPI_" #name, kind, payload},
static const struct {
  char name[32];
  Kind kind;
  Payload payload;
} calls[] = {CALLS(AS_CALL)};

// Set from the end of MPI_Init to the end of MPI_Finalize, if the probe fits.
static Counters *counters;
static int has_started;
static Function real_functions[CALL_COUNT][FORMS];

static __thread __attribute__((tls_model("initial-exec"))) struct {
  int is_inside;
  uint64_t polled_ns;
} thread;

static uint64_t now_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000ull + now.tv_nsec;
}

static void start_counting(void) {
  if (__atomic_exchange_n(&has_started, 1, __ATOMIC_RELAXED)) return;
  int saved_errno = errno;
  Counters initial = {.pid = getpid(), .call_count = CALL_COUNT, .built_for = BUILT_FOR};
  prctl(PR_GET_NAME, initial.program);
  initial.fits = library_fits(initial.library, sizeof initial.library);
  if (initial.fits) {
    mpi.comm_rank(mpi.world, &initial.rank);
    mpi.comm_size(mpi.world, &initial.ranks);
  }
  for (int call = 0; call < CALL_COUNT; call++) {
    strcpy(initial.calls[call].name, calls[call].name);
    initial.calls[call].kind = calls[call].kind == POLL ? WAIT : calls[call].kind;
  }
  initial.started_ns = now_ns();
  Counters *published = publish(&initial);
  if (initial.fits) counters = published;
  errno = saved_errno;
}

static int count_call(int call, int form, Function next, const Word *args) {
  Counter *counter = &counters->calls[call];
  int is_poll = calls[call].kind == POLL;
  uint64_t entered_ns = now_ns();
  if (is_poll && entered_ns - thread.polled_ns < POLL_GAP_NS) entered_ns = thread.polled_ns;
  ADD(counter->time, 1 - (entered_ns << INSIDE_BITS));
  int result = next(WORDS_12(ELEMENT));
  ADD(counter->count, 1);
  Payload payload = result == MPI_SUCCESS ? calls[call].payload : NOTHING;
  if (payload != NOTHING) ADD(counter->bytes, payload_bytes(payload, form & LARGE, args));
  uint64_t left_ns = now_ns();
  ADD(counter->time, (left_ns << INSIDE_BITS) - 1);
  thread.polled_ns = is_poll ? left_ns : 0;
  if (call == CALL_Finalize) {
    __atomic_store_n(&counters->ended_ns, left_ns, __ATOMIC_RELEASE);
    counters = NULL;
  }
  return result;
}

__attribute__((noinline)) static int hand_on(int call, int form, const Word *args) {
  Function next = real_functions[call][form];
  // What the library calls from inside a call is part of that call.
  if (thread.is_inside) return next(WORDS_12(ELEMENT));
  thread.is_inside = 1;
  int is_starting = calls[call].kind == STARTING;
  // MPI_Init may have been reached another way, as by a tool that looks it up.
  if (!has_started && !is_starting && library_is_running()) start_counting();
  int result = counters && !is_starting ? count_call(call, form, next, args) : next(WORDS_12(ELEMENT));
  if (is_starting && result == MPI_SUCCESS) start_counting();
  thread.is_inside = 0;
  return result;
}

// Fortran's bindings, and other tools, call the PMPI names.
#define FORMS_OF(each, name, words, suffix, form) \
  each(MPI_##name##suffix, words, CALL_##name, form) each(PMPI_##name##suffix, words, CALL_##name, form | PMPI)

#define AS_FUNCTION(symbol, words, call, form) \
  static int probe_##symbol(WORDS_##words(PARAMETER)) { return hand_on(call, form, (Word[12]){WORDS_##words(ARGUMENT)}); }
#define AS_FUNCTIONS(name, words, ...) FORMS_OF(AS_FUNCTION, name, words, , PLAIN)
#define AS_LARGE_FUNCTIONS(name, words) FORMS_OF(AS_FUNCTION, name, words, _c, LARGE)
CALLS(AS_FUNCTIONS)
LARGE_CALLS(AS_LARGE_FUNCTIONS)

typedef struct {
  char name[32];
  int call, form;
  void *function;
} StandIn;

#define AS_ROW(symbol, words, call, form) {#symbol, call, form, probe_##symbol},
#define AS_ROWS(name, words, ...) FORMS_OF(AS_ROW, name, words, , PLAIN)
#define AS_LARGE_ROWS(name, words) FORMS_OF(AS_ROW, name, words, _c, LARGE)
static const StandIn stand_ins[] = {CALLS(AS_ROWS) LARGE_CALLS(AS_LARGE_ROWS)};

#include "binding.h"
