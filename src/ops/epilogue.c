/* Appends device code to a fused expression, so that one kernel does both. */
#include "ops/epilogue.h"

static void write_both(clr_text *source, const void *details)
{
    const clr_epilogue *epilogue = details;
    const clr_elements *prequel = epilogue->prequel;
    clr_text_add(source, "#define element prequel\n");
    prequel->snippet->code.write(source, prequel->snippet->code.details);
    clr_text_add(source, "#undef element\n#define PREQUEL_PARAMETERS const ulong *scalars");
    for (size_t i = 0; i < prequel->input_count; i++)
        clr_text_printf(source, ", const %s *in%zu", clr_storage_type(prequel->inputs[i]->dtype),
                        i);
    clr_text_add(source, "\n#define PREQUEL_ARGUMENTS scalars");
    for (size_t i = 0; i < prequel->input_count; i++)
        clr_text_printf(source, ", in%zu", i);
    clr_text_printf(source, "\n%s%s", epilogue->definitions, epilogue->source);
}

static void describe_both(clr_text *name, const void *details)
{
    const clr_epilogue *epilogue = details;
    const clr_code *code = &epilogue->prequel->snippet->code;
    code->describe(name, code->details);
    clr_text_printf(name, " %s", epilogue->name);
}

clr_elements clr_epilogue_follow(clr_epilogue *epilogue, const clr_elements *prequel)
{
    if (!epilogue->definitions) epilogue->definitions = "";
    clr_hash key = clr_hash_string(prequel->snippet->code.key, epilogue->name);
    epilogue->prequel = prequel;
    epilogue->snippet = *prequel->snippet;
    epilogue->snippet.code = (clr_code){.key = clr_hash_string(key, epilogue->definitions),
                                        .write = write_both,
                                        .details = epilogue,
                                        .describe = describe_both};
    epilogue->snippet.pointers = epilogue->pointers;
    epilogue->snippet.pointer_count = epilogue->pointer_count;
    clr_elements elements = *prequel;
    elements.snippet = &epilogue->snippet;
    return elements;
}
