#include "shapes.h"

#include <cstdio>
#include <stdexcept>

namespace
{
unsigned long checked_walk(int count)
{
    if (count < 2)
        throw std::invalid_argument(__FILE__);
    return shapes_walk(1000);
}
} // namespace

int main(int argc, char **)
{
    try {
        std::printf("%lu\n", checked_walk(argc));
    } catch (const std::exception &error) {
        std::puts(error.what());
    }
}
