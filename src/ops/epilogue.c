#include "ops/epilogue.h"

static void write_both(clr_text *source, const void *details)
{
    const clr_sequel *sequel = details;
    const clr_elements *prequel = sequel->prequel;
    clr_text_add(source, "#define element prequel\n");
    prequel->snippet->code.write(source, prequel->snippet->code.details);
    clr_text_add(source, "#undef element\n#define PREQUEL_PARAMETERS const ulong *scalars");
    for (size_t i = 0; i < prequel->input_count; i++)
        clr_text_printf(source, ", const %s *in%zu", clr_storage_type(prequel->inputs[i]->dtype),
                        i);
    clr_text_add(source, "\n#define PREQUEL_ARGUMENTS scalars");
    for (size_t i = 0; i < prequel->input_count; i++)
        clr_text_printf(source, ", in%zu", i);
    clr_text_printf(source, "\n%s%s", sequel->definitions, sequel->source);
}

static void describe_both(clr_text *name, const void *details)
{
    const clr_sequel *sequel = details;
    const clr_code *code = &sequel->prequel->snippet->code;
    code->describe(name, code->details);
    clr_text_printf(name, " %s", sequel->name);
}

clr_elements clr_sequel_follow(clr_sequel *sequel, const clr_elements *prequel)
{
    if (!sequel->definitions) sequel->definitions = "";
    clr_hash key = clr_hash_string(prequel->snippet->code.key, sequel->name);
    sequel->prequel = prequel;
    sequel->snippet = *prequel->snippet;
    sequel->snippet.code = (clr_code){.key = clr_hash_string(key, sequel->definitions),
                                      .write = write_both,
                                      .details = sequel,
                                      .describe = describe_both};
    sequel->snippet.pointers = sequel->pointers;
    sequel->snippet.pointer_count = sequel->pointer_count;
    clr_elements elements = *prequel;
    elements.snippet = &sequel->snippet;
    return elements;
}
