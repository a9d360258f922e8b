// Leaves a profile with every kind of data: branches, a condition for MC/DC, a static function,
// virtual and indirect calls (some into the C library), and copies of several sizes. What runs
// depends on the number in argv[1].
#include <cstdlib>
#include <cstring>

struct Shape {
    virtual int area(int size) const = 0;
    virtual ~Shape() = default;
};

struct Square : Shape {
    int area(int size) const override
    {
        return size * size;
    }
};

struct Line : Shape {
    int area(int size) const override
    {
        return size > 5 && size % 2 == 0;
    }
};

static int twice(int number)
{
    return 2 * number;
}

int never_called(int number)
{
    return number > 0 ? 1 : 2;
}

// Long enough for clang's front end to hash it with MD5. Each instance gets another hash.
#define BRANCHY(name, test)                                                                        \
    int name(int number)                                                                           \
    {                                                                                              \
        for (int i = 0; i < 3; i++) {                                                              \
            if (number test i)                                                                     \
                number += 3;                                                                       \
            if (number % 5 == 1)                                                                   \
                continue;                                                                          \
            number--;                                                                              \
        }                                                                                          \
        return number;                                                                             \
    }

BRANCHY(below, <)
BRANCHY(above, >)
BRANCHY(at_most, <=)
BRANCHY(at_least, >=)
BRANCHY(other_than, !=)

int (*steps[])(int) = {twice, below, abs, above, at_most, at_least, other_than};
char from[64], to[64];

int main(int argc, char **argv)
{
    long seed = argc > 1 ? strtol(argv[1], nullptr, 10) : 1;
    Shape *shapes[] = {new Square, new Line};
    int sum = 0;
    for (int i = 0; i < 40 * seed; i++) {
        sum += shapes[i % 3 == 0]->area(i % 9);
        sum += steps[(seed + i % 4) % 7](i);
        memcpy(to, from, i % (seed + 2) % sizeof to);
    }
    return sum == -1;
}
