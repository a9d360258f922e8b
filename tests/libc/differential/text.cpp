/* What has fast paths in C++ alone: std::string, and the functions of <cctype>. */
extern "C" {
#include "check.h"
}

#include <cctype>
#include <stdexcept>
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

namespace
{
/* Few letters, so that searches succeed. */
std::string random_text(unsigned most)
{
    std::string text(below(most + 1), ' ');
    for (char &each : text)
        each = "aaaab\x80\xff"[below(below(8) ? 7 : 8)];
    return text;
}

template <typename Call> std::string result_of(Call call)
{
    try {
        return std::to_string(call());
    } catch (const std::out_of_range &error) {
        return error.what();
    }
}

template <typename Result, typename... Arguments>
std::string library_result(const char *member, const std::string &text, Arguments... arguments)
{
    std::string symbol = "_ZNKSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE";
    auto function =
        MEMBER((symbol + member).c_str(), Result (*)(const std::string *, Arguments...));
    return result_of([&] { return function(&text, arguments...); });
}
} // namespace

#define SAME_MEMBER(name, symbol, ...)                                                             \
    expect(result_of([&] { return text.name(__VA_ARGS__); }) ==                                    \
               library_result<decltype(text.name(__VA_ARGS__))>(symbol, text, __VA_ARGS__),        \
           "std::string's " symbol, text.c_str())

void test_std_searches(void)
{
    if (below(10))
        return;
    const std::string text = random_text(below(4) ? 12 : 60),
                      other = random_text(below(4) ? 3 : 20);
    size_t size = other.size(), at = below(8) ? below(text.size() + 3) : std::string::npos;
    size_t count = below(8) ? below(20) : std::string::npos;
    const char *bytes = at_page_end(0, other.data(), size);
    const char *ended = at_page_end(1, other.c_str(), size + 1);
    char one = other[0];
    SAME_MEMBER(find, "4findEcm", one, at);
    SAME_MEMBER(find, "4findEPKcmm", bytes, at, size);
    SAME_MEMBER(find, "4findEPKcm", ended, at);
    SAME_MEMBER(find_last_not_of, "16find_last_not_ofEPKcm", ended, at);
    expect(text.find_first_of(other, at) == text.find_first_of(bytes, at, size),
           "std::string's find_first_of", ended);
    SAME_MEMBER(rfind, "5rfindEcm", one, at);
    SAME_MEMBER(find_first_of, "13find_first_ofEPKcmm", bytes, at, size);
    SAME_MEMBER(find_last_of, "12find_last_ofEPKcmm", bytes, at, size);
    SAME_MEMBER(find_first_not_of, "17find_first_not_ofEPKcmm", bytes, at, size);
    SAME_MEMBER(find_last_not_of, "16find_last_not_ofEPKcmm", bytes, at, size);
    SAME_MEMBER(find_first_not_of, "17find_first_not_ofEcm", one, at);
    SAME_MEMBER(find_last_not_of, "16find_last_not_ofEcm", one, at);
    SAME_MEMBER(compare, "7compareEPKc", ended);
    SAME_MEMBER(compare, "7compareEmmPKc", at, count, ended);
    SAME_MEMBER(compare, "7compareEmmPKcm", at, count, bytes, size);
    expect(result_of([&] { return text.compare(at, count, other); }) ==
               library_result<int>("7compareEmmRKS4_", text, at, count, &other),
           "std::string's compare", text.c_str());
    expect(std::char_traits<char>::find(bytes, size, 'b') ==
               MEMBER("memchr", const char *(*)(const char *, int, size_t))(bytes, 'b', size),
           "char_traits' find", ended);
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
