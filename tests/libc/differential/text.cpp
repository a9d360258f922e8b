/* What has fast paths in C++ alone: std::string, and the functions of <cctype>. */
extern "C" {
#include "check.h"
}

#include <cctype>
#include <string>

void test_std_string(void)
{
    char one[48], other[48];
    size_t size = below(41), cut = below(size + 1);
    for (size_t i = 0; i < sizeof one; i++)
        one[i] = other[i] = "ab\x80\xff"[below(4)];
    other[below(2) ? 0 : below(48)] ^= (char)below(2);
    one[size] = other[size] = '\0';
    std::string text(at_page_end(0, one, cut), cut), copy;
    text.append(at_page_end(0, one + cut, size - cut), size - cut);
    copy = text;
    expect(copy.size() == size && !LIBRARY(strcmp)(copy.c_str(), one), "std::string's copy", one);
    const char *second = at_page_end(1, other, size + 1);
    expect((text == second) == !LIBRARY(strcmp)(one, other), "std::string's ==", one);
    expect(cut == size || text != second + size - cut, "std::string's !=", one);
    second = below(2) ? second : other;
    expect(std::char_traits<char>::compare(one, second, size) == LIBRARY(memcmp)(one, second, size),
           "std::string's order", one);
}

#define SAME_CLASS(name, value) expect(std::name(value) == LIBRARY(name)(value), #name, "a byte")

void test_std_ctype(void)
{
    int byte = (int)below(384) - 128, any = (int)below(800) - 400;
    SAME_CLASS(isalnum, byte);
    SAME_CLASS(isalpha, byte);
    SAME_CLASS(isblank, byte);
    SAME_CLASS(iscntrl, byte);
    SAME_CLASS(isgraph, byte);
    SAME_CLASS(islower, byte);
    SAME_CLASS(isprint, byte);
    SAME_CLASS(ispunct, byte);
    SAME_CLASS(isspace, byte);
    SAME_CLASS(isupper, byte);
    SAME_CLASS(isxdigit, byte);
    SAME_CLASS(tolower, any);
    SAME_CLASS(toupper, any);
}
