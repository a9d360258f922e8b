// What C++ promises of new and delete. This passes with the C++ library's own too.
#include "check.h"

#include <map>
#include <new>
#include <string>

struct alignas(256) Aligned {
    char bytes[256];
};

static volatile size_t too_large = SIZE_MAX / 4;
static int handled;

template <class Call> static bool throws(Call call)
{
    try {
        call();
    } catch (const std::bad_alloc &) {
        return true;
    }
    return false;
}

int main()
{
    std::map<int, std::string> texts;
    for (int i = 0; i < 20000; i++)
        texts[i % 3000] += std::string(i % 300, 'x');
    delete[] new std::string[3];
    operator delete(nullptr);
    operator delete[](operator new[](0));

    auto *aligned = new Aligned;
    CHECK((uintptr_t)aligned % 256 == 0);
    delete aligned;
    delete new (std::nothrow) int;
    CHECK(!operator new(too_large, std::nothrow));

    std::set_new_handler([] {
        if (++handled == 3)
            std::set_new_handler(nullptr);
    });
    CHECK(throws([] { operator delete(operator new(too_large)); }) && handled == 3);
    CHECK(throws([] { operator delete[](operator new[](too_large)); }));
    puts(allocator_is_active() ? "active" : "aside");
}
