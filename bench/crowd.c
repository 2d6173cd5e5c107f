// crowd PROCESSES BUSY SECONDS: a parent and its children, at the lowest priority, for at most that long.
// With BUSY 1 every child spins. Otherwise one in twenty works ten times a second, and the rest about once a minute.
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static void work(int nowhere) {
  for (volatile int step = 0; step < 20000; step++) {}
  if (write(nowhere, "done\n", 5) < 0) exit(1);
}

int main(int count, char **words) {
  if (count != 4) return 2;
  int processes = atoi(words[1]), isBusy = atoi(words[2]), seconds = atoi(words[3]);
  int nowhere = open("/dev/null", O_WRONLY), gate[2];
  if (pipe(gate) < 0) return 1;
  alarm(seconds);
  for (int child = 1; child < processes; child++) {
    pid_t pid = fork();
    if (pid < 0) return perror("fork"), 1;
    if (pid > 0) continue;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    alarm(seconds);
    setpriority(PRIO_PROCESS, 0, 19);
    srand(child);
    // They begin together, or the first would starve the parent.
    char byte;
    close(gate[1]);
    if (read(gate[0], &byte, 1) < 0) return 1;
    for (;; work(nowhere)) {
      if (!isBusy) usleep(child % 20 == 0 ? 100000 : rand() % 120000 * 1000);
    }
  }
  close(gate[1]);
  while (wait(NULL) > 0) {}
  return 0;
}
