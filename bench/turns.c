// turns THREADS SECONDS: arithmetic on each thread, for at most that long. Someone stops and continues it. On being continued,
// each thread prints for its last turn the steps that it made a second, and the share of the time in which it ran.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static const double STOPPED_SECONDS = 0.5, INTERRUPTED_SECONDS = 4e-6;

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + time.tv_nsec / 1e9;
}

static void *work(void *unused) {
  double start = now(), last = start, lost = 0, steps = 0;
  for (;;) {
    for (volatile int step = 0; step < 300; step++) {}
    double at = now();
    if (at - last > STOPPED_SECONDS) {
      printf("%f %f\n", steps / (last - start), 1 - lost / (last - start));
      fflush(stdout);
      start = at, lost = steps = 0;
    } else if (at - last > INTERRUPTED_SECONDS) lost += at - last;
    last = at, steps++;
  }
  return unused;
}

int main(int count, char **words) {
  if (count != 3) return 2;
  alarm(atoi(words[2]));
  pthread_t thread;
  for (int left = atoi(words[1]); left > 1; left--) pthread_create(&thread, NULL, work, NULL);
  work(NULL);
}
