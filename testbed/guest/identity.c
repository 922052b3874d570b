/* Preloaded into every process of a simulated host. A container shares the machine's kernel and has Debian's glibc,
 * so this answers with the platform's own: uname, the glibc version, and the /proc files under /run/simulated/proc. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#define NEXT(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

static int first_line(const char *path, char *line, size_t size) {
    int saved = errno, file = syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    ssize_t length = file < 0 ? 0 : read(file, line, size - 1);
    if (file >= 0) close(file);
    errno = saved;
    if (length <= 0) return 0;
    line[length] = 0;
    line[strcspn(line, "\n")] = 0;
    return 1;
}

int uname(struct utsname *name) {
    int status = syscall(SYS_uname, name);
    if (status == 0) first_line("/run/simulated/proc/sys/kernel/osrelease", name->release, sizeof name->release);
    return status;
}

const char *gnu_get_libc_version(void) {
    static char version[16];
    return first_line("/etc/simulated/glibc", version, sizeof version) ? version : NEXT(gnu_get_libc_version)();
}

size_t confstr(int name, char *buffer, size_t size) {
    if (name != _CS_GNU_LIBC_VERSION) return NEXT(confstr)(name, buffer, size);
    return snprintf(buffer, buffer ? size : 0, "glibc %s", gnu_get_libc_version()) + 1;
}

static const char *redirect(const char *path, char *other) {
    if (!path || strncmp(path, "/proc/", 6) || strlen(path) > 200) return path;
    int saved = errno;
    strcat(strcpy(other, "/run/simulated"), path);
    /* Only files: a listing of /proc or /proc/sys stays the real one. */
    size_t end = strlen(other);
    int present = access(other, F_OK) == 0, folder = access(strcat(other, "/."), F_OK) == 0;
    other[end] = 0;
    errno = saved;
    return present && !folder ? other : path;
}

#define OPEN_BODY(name, ...)                                                          \
    {                                                                                 \
        char other[256];                                                              \
        va_list rest;                                                                 \
        va_start(rest, flags);                                                        \
        int needs_mode = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE;       \
        mode_t mode = needs_mode ? va_arg(rest, mode_t) : 0;                          \
        va_end(rest);                                                                 \
        return NEXT(name)(__VA_ARGS__ redirect(path, other), flags, mode);            \
    }

int open(const char *path, int flags, ...) OPEN_BODY(open)
int open64(const char *path, int flags, ...) OPEN_BODY(open64)
int openat(int folder, const char *path, int flags, ...) OPEN_BODY(openat, folder, )

FILE *fopen(const char *path, const char *mode) {
    char other[256];
    return NEXT(fopen)(redirect(path, other), mode);
}
