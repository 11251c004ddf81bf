/* CLARET_LIST and CLARET_OPTIONS for C++11, which has no compound literals. common.h includes this.
 */
#ifndef CLARET_CPLUSPLUS_H
#define CLARET_CPLUSPLUS_H

#include <stddef.h>

#ifdef __cplusplus
#include <initializer_list>
#include <type_traits>

/* Braces would refuse a size_t as an extent, where C converts it. */
template <class Item> struct claret_integer_ {
    Item value;
    template <class Given> claret_integer_(Given given) : value(static_cast<Item>(given))
    {
    }
};

template <class Item>
using claret_item_ =
    typename std::conditional<std::is_integral<Item>::value, claret_integer_<Item>, Item>::type;

template <class List, class Item>
inline List claret_list_of_(std::initializer_list<claret_item_<Item>> items)
{
    return List{items.size(), reinterpret_cast<const Item *>(items.begin())};
}
#define CLARET_LIST(List, Item, ...) (claret_list_of_<List, Item>({__VA_ARGS__}))

/* Each `.field = value` becomes an assignment to a temporary, so the fields may come in any order.
 * A temporary has no name, so while it is being filled the thread keeps a pointer to it. */
template <class Options> struct claret_options_ {
    Options options;
    claret_options_ *outer;

    claret_options_() : options(), outer(open())
    {
        options.size = sizeof options;
        open() = this;
    }
    static claret_options_ *&open()
    {
        static thread_local claret_options_ *innermost;
        return innermost;
    }
    static Options *close()
    {
        claret_options_ *filled = open();
        open() = filled->outer;
        return &filled->options;
    }
};

#define CLARET_SET_(Type, field) (void)(claret_options_<Type>::open()->options field)
#define CLARET_SET_FOUR_(Type, a, b, c, d)                                                         \
    CLARET_SET_(Type, a), CLARET_SET_(Type, b), CLARET_SET_(Type, c), CLARET_SET_(Type, d)
#define CLARET_SET_ALL_(Type, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, too_many, ...)       \
    CLARET_SET_FOUR_(Type, a, b, c, d), CLARET_SET_FOUR_(Type, e, f, g, h),                        \
        CLARET_SET_FOUR_(Type, i, j, k, l), CLARET_SET_FOUR_(Type, m, n, o, p) too_many
#define CLARET_OPTIONS(Type, ...)                                                                  \
    ((void)claret_options_<Type>(),                                                                \
     CLARET_SET_ALL_(Type, __VA_ARGS__, , , , , , , , , , , , , , , , , ),                         \
     claret_options_<Type>::close())
#endif

#endif
