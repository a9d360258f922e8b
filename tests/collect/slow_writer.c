/* Copies standard input to a new file in the collector's folder, under a lock as the runtimes do,
 * but slowly, as on a busy machine. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    char path[4096], piece[16 << 10];
    snprintf(path, sizeof path, "%s/%d.profraw", argv[argc - 1], getpid());
    int fd = open(path, O_WRONLY | O_CREAT, 0666);
    if (fcntl(fd, F_SETLKW, &(struct flock){.l_type = F_WRLCK}) != 0)
        return EXIT_FAILURE;
    for (ssize_t size; (size = read(STDIN_FILENO, piece, sizeof piece)) > 0; usleep(20000))
        if (write(fd, piece, size) != size)
            return EXIT_FAILURE;
    return EXIT_SUCCESS;
}
