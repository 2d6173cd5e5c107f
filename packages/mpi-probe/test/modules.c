// modules now|lazy MODULE...: opens each module privately, as an interpreter does, and then uses them all in turn.
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char **argv) {
  const char *steps[] = {"begin", "meet", "meet", "end"};
  void *modules[argc];
  for (int at = 2; at < argc; at++) modules[at] = dlopen(argv[at], strcmp(argv[1], "now") ? RTLD_LAZY : RTLD_NOW);
  for (int at = 2; at < argc; at++) {
    for (int step = 0; step < 4; step++) {
      int (*function)(void) = dlsym(modules[at], steps[step]);
      printf("%s %s: %d\n", argv[at], steps[step], function());
    }
  }
  return 0;
}
