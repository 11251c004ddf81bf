/* claret.cache_info and claret.clear_cache, for the cache of built programs on disk. */
#include "core/call.h"

static PyObject *cache_record;

PY_DEFINE(cache_info, "",
          "A CacheInfo, which says where built programs are kept on disk, and how many.")
{
    claret_cache_info info = {.size = sizeof info};
    if (!PY_RUN(call, claret_cache_get_info(&info))) return NULL;
    PyObject *folder = *info.folder ? PyUnicode_DecodeFSDefault(info.folder) : Py_NewRef(Py_None);
    return PyObject_CallFunction(cache_record, "NKKKKK", folder, info.limit, info.entries,
                                 info.bytes, info.compiled, info.loaded);
}

PY_DEFINE(clear_cache, "", "Removes the built programs on disk, and no other file.")
{
    return PY_NONE_IF(PY_RUN(call, claret_cache_clear()));
}

PY_PART(cache)
{
    cache_record = PY_NAMED_TUPLE(
        "CacheInfo", "The state of the cache of built programs, from `cache_info`.",
        {"folder", "The folder that holds them, or None."},
        {"limit", "The most bytes that it may hold."}, {"entries", "The number of programs in it."},
        {"bytes", "The number of bytes that they take."},
        {"compiled", "How many programs this process has built from source."},
        {"loaded", "How many programs this process has read from disk."});
    return cache_record && PY_FUNCTIONS(&cache_info_def, &clear_cache_def);
}
