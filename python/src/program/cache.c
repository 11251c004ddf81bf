/* claret.cache_info and claret.clear_cache, for the cache of built programs on disk. */
#include "core/call.h"

static PyObject *cache_record;

PY_DEFINE(cache_info, "", "Where built programs are kept, and how many.")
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
    cache_record = py_add_named_tuple("CacheInfo", "folder limit entries bytes compiled loaded");
    return cache_record && PY_FUNCTIONS(&cache_info_def, &clear_cache_def);
}
