# Hard-codes gcc, and takes every warning, one of them gcc's own, as an error.
CC = gcc
CFLAGS = -O2 -Wall -Wextra -Wlogical-op -fno-tree-pre -Werror

app: main.o libshapes.a
	$(CC) -o $@ $^

libshapes.a: walk.o mix.o
	ar rcs $@ $^
