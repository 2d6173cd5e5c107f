// OpenMP loops of several shapes: loops even|uneven|serial|serial-cured|short STEPS
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static double sum;

static void rows(int early, int late) {
#pragma omp parallel for schedule(runtime) reduction(+ : sum)
  for (int row = 0; row < 64; row++)
    for (int k = 0; k < (row < 32 ? early : late); k++) sum += sqrt(row + k);
}

__attribute__((noinline)) static void apply_forces(int is_parallel) {
  if (is_parallel) return rows(6000, 6000);
  for (int k = 0; k < 384000; k++) sum += sqrt(k);
}

int main(int count, char **words) {
  if (count < 3) return 2;
  const char *shape = words[1];
  for (long step = atol(words[2]); step > 0; step--) {
    if (!strcmp(shape, "even")) rows(8000, 8000);
    else if (!strcmp(shape, "uneven")) rows(1000, 15000);
    else if (!strcmp(shape, "short")) rows(1, 1);
    else apply_forces(!strcmp(shape, "serial-cured")), rows(1500, 1500);
  }
  printf("%.0f\n", sum);
}
