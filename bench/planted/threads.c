// threads MODE COUNT: COUNT threads with one known fault, or none. It stops by itself after a minute.
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define MAPPED_BYTES (256L << 20)

static const char *mode;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t barrier;

static int is(const char *name) { return !strcmp(mode, name); }

__attribute__((noinline)) void crunch(long steps) {
  volatile double x = 1;
  for (long step = 0; step < steps; step++) x = x * 1.0000001 + 1e-9;
}

static void append_and_sync(void) {
  static char block[64 << 10];
  int fd = open("journal", O_WRONLY | O_CREAT, 0600);
  for (long count = 0; pwrite(fd, block, sizeof block, count % 256 * sizeof block) > 0; count++) fsync(fd);
}

static void touch_pages_at_random(void) {
  static char block[1 << 20] = {1};
  int fd = open("mapped", O_RDWR | O_CREAT | O_TRUNC, 0600);
  for (long at = 0; at < MAPPED_BYTES && write(fd, block, sizeof block) > 0; at += sizeof block) fdatasync(fd);
  volatile char *pages = mmap(NULL, MAPPED_BYTES, PROT_READ, MAP_SHARED, fd, 0);
  madvise((void *)pages, MAPPED_BYTES, MADV_RANDOM);
  for (;;) pages[random() % MAPPED_BYTES];
}

static void *work(void *index) {
  if (is("fsync")) append_and_sync();
  if (is("thrash")) touch_pages_at_random();
  for (;;) {
    if (is("mutex")) pthread_mutex_lock(&mutex);
    crunch(is("barrier") && index == 0 ? 2000000 : 200000);
    if (is("mutex")) pthread_mutex_unlock(&mutex);
    if (is("barrier")) pthread_barrier_wait(&barrier);
  }
}

int main(int argc, char **argv) {
  if (argc != 3) return 2;
  mode = argv[1];
  long count = atol(argv[2]);
  pthread_t thread;
  alarm(60);
  pthread_barrier_init(&barrier, NULL, count);
  for (long index = 0; index < count; index++) pthread_create(&thread, NULL, work, (void *)index);
  return pthread_join(thread, NULL);
}
