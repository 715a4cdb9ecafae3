// The first process of a guest: runs the commands in /commands and powers off.
//
// A command is one line of tab-separated words: its time limit in seconds, any
// VAR=value settings, the program and its arguments. Its output is framed by
// the lines "@begin" and "@end STATUS", which emulators.py reads.
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier)

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/reboot.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

enum { max_words = 64, cannot_start = 127 };

static void mount_or_warn(const char *type, const char *where) {
  mkdir(where, 0755);
  if (mount(type, where, type, 0, NULL) != 0)
    perror(where);
}

static void become(char *words) {
  char *arguments[max_words + 1] = {0};
  int count = 0;
  for (char *word; count < max_words && (word = strsep(&words, "\t"));) {
    if (count == 0 && strchr(word, '='))
      putenv(word);
    else
      arguments[count++] = word;
  }
  if (count > 0)
    execv(arguments[0], arguments);
  perror("cannot start the program");
  _exit(cannot_start);
}

static volatile sig_atomic_t out_of_time;

static void stop_everything(int signal_number) {
  out_of_time = signal_number;
  kill(-1, SIGKILL);
}

static void run(char *command) {
  command[strcspn(command, "\n")] = '\0';
  const unsigned seconds = strtoul(strsep(&command, "\t"), NULL, 10);
  puts("\n@begin");
  const pid_t child = fork();
  if (child == 0)
    become(command);

  int status = 0;
  out_of_time = 0;
  alarm(seconds);
  const pid_t ended = waitpid(child, &status, 0);
  alarm(0);

  // What a program leaves running must not disturb the next one.
  kill(-1, SIGKILL);
  while (wait(NULL) > 0) {
  }

  if (out_of_time || child < 0 || ended != child)
    puts("\n@end none");
  else
    printf("\n@end %d\n",
           WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status));
}

int main(void) {
  // Anywhere else, this program would kill every process and halt the machine.
  if (getpid() != 1 || !getenv("RSEQCC_GUEST")) {
    fputs("this program runs only as a guest's init\n", stderr);
    return 1;
  }
  setvbuf(stdout, NULL, _IONBF, 0);
  signal(SIGALRM, stop_everything);
  mkdir("/tmp", 01777);
  mount_or_warn("devtmpfs", "/dev");
  mount_or_warn("proc", "/proc");
  mount_or_warn("sysfs", "/sys");
  mount_or_warn("debugfs", "/sys/kernel/debug");

  FILE *commands = fopen("/commands", "re");
  char *line = NULL;
  size_t capacity = 0;
  while (commands && getline(&line, &capacity, commands) > 0)
    run(line);

  tcdrain(STDOUT_FILENO);
  return reboot(RB_POWER_OFF);
}
