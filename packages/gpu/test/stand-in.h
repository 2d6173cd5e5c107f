// What the stand-ins for CUDA and for NVML share, in the file "state" of the folder that STAND_IN names.
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum { CONTEXTS = 256 };

typedef struct {
  int pid, card;
  uint64_t bytes;
  // The time of its kernels so far, with all of the one that runs until `until_ns`.
  uint64_t busy_ns, until_ns;
} Context;

typedef struct {
  int count;
  Context contexts[CONTEXTS];
} State;

static uint64_t now_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000ull + now.tv_nsec;
}

static const char *path_of(const char *name) {
  static char path[4096];
  snprintf(path, sizeof path, "%s/%s", getenv("STAND_IN"), name);
  return path;
}

static State *open_state(void) {
  int fd = open(path_of("state"), O_RDWR | O_CREAT, 0666);
  if (fd < 0 || ftruncate(fd, sizeof(State)) != 0) abort();
  State *state = mmap(NULL, sizeof(State), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  close(fd);
  return state;
}
