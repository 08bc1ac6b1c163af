/* Run a command inside a simulated host:  enter ROOT UID [SOURCE TARGET]... -- COMMAND...
 *
 * The command gets user, mount, PID, UTS and IPC namespaces of its own, with ROOT as its root and each SOURCE
 * mounted read-only. It has no capability over the real kernel, even when root starts it.
 * A small init outlives the command for as long as detached processes run and the host has power.
 */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static void need(int result, const char *what) {
    if (result < 0) {
        fprintf(stderr, "simulator: %s: %s\n", what, strerror(errno));
        _exit(254);
    }
}

static int put(const char *path, const char *format, int first, int second) {
    int fd = open(path, O_WRONLY);
    int result = fd < 0 ? -1 : dprintf(fd, format, first, second);
    close(fd);
    return result;
}

static void bind_read_only(const char *source, const char *target) {
    struct statvfs old;
    need(mount(source, target, NULL, MS_BIND | MS_REC, NULL), source);
    need(statvfs(target, &old), target);
    /* A user namespace must repeat the flags that it inherited. */
    unsigned long kept = old.f_flag & (MS_NOSUID | MS_NODEV | MS_NOEXEC);
    need(mount(NULL, target, NULL, MS_BIND | MS_REMOUNT | MS_RDONLY | kept, NULL), target);
}

static void build_root(const char *root, char **binds) {
    static const char *devices[] = {"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", NULL};
    need(mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL), "make mounts private");
    need(mount(root, root, NULL, MS_BIND, NULL), root);
    need(chdir(root), root);
    for (const char **device = devices; *device; device++)
        need(mount(*device, *device + 1, NULL, MS_BIND, NULL), *device);
    for (; strcmp(*binds, "--"); binds += 2)
        bind_read_only(binds[0], binds[1] + 1);
    /* Only /dev/fd and /proc/self need this, and some containers forbid it. */
    mount("proc", ".sim/proc", "proc", MS_RDONLY | MS_NOSUID | MS_NODEV | MS_NOEXEC, "subset=pid");
    need(syscall(SYS_pivot_root, ".", "."), "pivot_root");
    need(umount2(".", MNT_DETACH), "leave the old root");
    need(chdir("/"), "/");
}

static pid_t start(char **command, sigset_t *blocked) {
    pid_t child = fork();
    need(child, "fork");
    if (child)
        return child;
    setsid();
    sigprocmask(SIG_UNBLOCK, blocked, NULL);
    for (int number = 1; number < NSIG; number++) /* as sshd does: nohup must not reach into a host */
        signal(number, SIG_DFL);
    prctl(PR_CAPBSET_DROP, CAP_SYS_ADMIN);
    prctl(PR_CAPBSET_DROP, CAP_SYS_BOOT);
    if (getenv("HOME"))
        need(chdir(getenv("HOME")), "home");
    execvp(command[0], command);
    fprintf(stderr, "%s: %s\n", command[0], errno == ENOENT ? "command not found" : strerror(errno));
    _exit(127);
}

/* Reap until nothing is left. SIGUSR1, or the client's death, hangs up on the command's process group. */
static void be_init(char **command, int client, int power) {
    sigset_t wanted;
    sigemptyset(&wanted);
    sigaddset(&wanted, SIGCHLD);
    sigaddset(&wanted, SIGUSR1);
    sigprocmask(SIG_BLOCK, &wanted, NULL);
    setsid();
    pid_t foreground = start(command, &wanted);
    for (int fd = 0; fd < 3; fd++)
        close(fd);
    for (int ticks_off = 0;;) {
        int received = sigtimedwait(&wanted, NULL, &(struct timespec){0, 50000000});
        struct pollfd line = {client, 0, 0};
        if (client >= 0 && (received == SIGUSR1 || poll(&line, 1, 0) > 0)) {
            kill(-foreground, SIGHUP);
            close(client);
            client = -1;
        }
        int status;
        pid_t ended;
        while ((ended = waitpid(-1, &status, WNOHANG)) > 0) {
            if (ended == foreground && client >= 0) {
                unsigned char code = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
                if (write(client, &code, 1) < 0)
                    kill(-foreground, SIGHUP);
                close(client);
                client = -1;
            }
        }
        /* The power file is empty while the host runs. One byte is an orderly shutdown, more is a cut. */
        struct stat state;
        fstat(power, &state);
        ticks_off += state.st_size == 1 && received < 0;
        if (ended < 0 || !state.st_nlink || state.st_size > 1 || ticks_off > 6)
            _exit(0);
    }
}

int main(int argc, char **argv) {
    char **command = argv + 3;
    while (command < argv + argc && strcmp(*command, "--"))
        command += 2;
    if (++command >= argv + argc) {
        fputs("usage: enter ROOT UID [SOURCE TARGET]... -- COMMAND...\n", stderr);
        return 254;
    }
    int uid = geteuid(), gid = getegid(), pid = getpid(), inside = atoi(argv[2]), line[2];
    need(unshare(CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWUTS | CLONE_NEWIPC),
         "cannot make namespaces (are unprivileged user namespaces allowed?)");
    need(put("/proc/self/setgroups", "deny", 0, 0), "setgroups");
    need(put("/proc/self/uid_map", "%d %d 1", inside, uid), "uid_map");
    need(put("/proc/self/gid_map", "%d %d 1", inside, gid), "gid_map");
    need(pipe2(line, O_CLOEXEC), "pipe");
    signal(SIGPIPE, SIG_IGN);
    pid_t init = fork();
    need(init, "fork");
    if (!init) {
        close(line[0]);
        /* Different commands should not all have the same PIDs. This acts on the new namespace only. */
        put("/proc/sys/kernel/ns_last_pid", "%d", 10000 + pid % 20000, 0);
        build_root(argv[1], argv + 3);
        int power = open("/.sim/state/power", O_RDONLY | O_CLOEXEC);
        need(power, "power");
        need(flock(power, LOCK_SH), "power");
        be_init(command, line[1], power);
    }
    close(line[1]);
    unsigned char code;
    if (read(line[0], &code, 1) == 1)
        return code;
    fputs("Connection closed by the simulated host.\n", stderr);
    return 255;
}
