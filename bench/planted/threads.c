// threads MODE COUNT: COUNT threads with one known fault, or none. It stops by itself after a minute.
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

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
  int fd = open("table", O_RDONLY);
  long bytes = lseek(fd, 0, SEEK_END);
  // Pages that are already cached would be charged to whoever wrote them.
  posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
  volatile char *pages = mmap(NULL, bytes, PROT_READ, MAP_SHARED, fd, 0);
  madvise((void *)pages, bytes, MADV_RANDOM);
  for (;;) pages[random() % bytes];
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
