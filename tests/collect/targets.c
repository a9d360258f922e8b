/* 400 call sites that each reach 8 targets: more than clang's own pool of value counters holds. */
static volatile int sink;

#define TARGET(n)                                                                                  \
    static void target##n(void)                                                                    \
    {                                                                                              \
        sink = n;                                                                                  \
    }
#define TWICE(code) code code
#define FIVE_TIMES(code) code code code code code

TARGET(0)
TARGET(1)
TARGET(2)
TARGET(3)
TARGET(4)
TARGET(5)
TARGET(6)
TARGET(7)

static void (*volatile targets[])(void) = {target0, target1, target2, target3,
                                           target4, target5, target6, target7};

int main(void)
{
    for (volatile int i = 0; i < 8; i++) {
        TWICE(TWICE(TWICE(TWICE(FIVE_TIMES(FIVE_TIMES(targets[i]();))))))
    }
    return 0;
}
