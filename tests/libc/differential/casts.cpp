/* dynamic_cast in a hierarchy with repeated, virtual and private bases, also while an object is
 * being made and destroyed. */
extern "C" {
#include "check.h"
}

#include <memory>
#include <typeinfo>

extern "C" void *__dynamic_cast(const void *, const void *, const void *, ptrdiff_t);

namespace
{
template <typename From> void cast_to_all(From *object);

/* It casts itself at each stage of its life. */
#define CLASS(name, ...)                                                                           \
    struct name __VA_ARGS__ {                                                                      \
        long name##_size = 0;                                                                      \
        name()                                                                                     \
        {                                                                                          \
            cast_to_all(this);                                                                     \
        }                                                                                          \
        virtual ~name()                                                                            \
        {                                                                                          \
            cast_to_all(this);                                                                     \
        }                                                                                          \
    }

CLASS(root, );
CLASS(shared, );
CLASS(left, : root, virtual shared);
CLASS(right, : root, virtual shared);
CLASS(both, : left, right);
CLASS(swapped, : right, left);
CLASS(secretive, : left, private right);
CLASS(deep, : virtual both);

/* As a call, since a compiler answers some casts by itself. */
template <typename From, typename To> void cast(From *object)
{
    static auto library = MEMBER("__dynamic_cast", decltype(&__dynamic_cast));
    enum { NO_HINT = -1 };
    expect(__dynamic_cast(object, &typeid(From), &typeid(To), NO_HINT) ==
               library(object, &typeid(From), &typeid(To), NO_HINT),
           "dynamic_cast", typeid(To).name());
}

template <typename From> void cast_to_all(From *object)
{
    void (*const casts[])(From *) = {cast<From, root>,      cast<From, shared>, cast<From, left>,
                                     cast<From, right>,     cast<From, both>,   cast<From, swapped>,
                                     cast<From, secretive>, cast<From, deep>};
    for (auto to : casts)
        to(object);
}

template <typename Whole> void cast_parts()
{
    auto whole = std::make_unique<Whole>();
    left *part = whole.get();
    cast_to_all(part);
    cast_to_all<root>(part);
    shared *volatile base = part;
    cast_to_all<shared>(base);
    expect(dynamic_cast<Whole *>(base) == whole.get(), "dynamic_cast", typeid(Whole).name());
}
} // namespace

void test_casts(void)
{
    void (*const cases[])() = {cast_parts<left>, cast_parts<both>, cast_parts<swapped>,
                               cast_parts<secretive>, cast_parts<deep>};
    if (!below(10))
        ONE_OF(cases)();
}
