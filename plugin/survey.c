/* The planner needs to know which block each counter belongs to, so the training build saves each
 * module as it is when the counters are added. */
#include "base/io/path.h"
#include "plugin/passes.h"
#include "profile/names.h"

#include <llvm-c/BitWriter.h>
#include <string.h>

/* Options can shorten the file's name in profiles, so ask what it has become. */
static const char *name_in_profiles(LLVMModuleRef module)
{
    for (LLVMValueRef f = ir_first_function(module); f; f = ir_next_function(f)) {
        if (!ir_is_local(f))
            continue;
        char *name = shim_profile_name(f);
        const char *file = text_copy(name, name_without_file(name) - name - 1);
        free(name);
        return file;
    }
    return "";
}

bool survey_save(LLVMModuleRef module, const char *folder)
{
    const char *source = ir_source(module), *real = path_real(source);
    const char *both =
        text_format("%s" SURVEY_SEPARATOR "%s", real ? real : source, name_in_profiles(module));
    LLVMSetSourceFileName(module, both, strlen(both));
    LLVMMemoryBufferRef bitcode = LLVMWriteBitcodeToMemoryBuffer(module);
    LLVMSetSourceFileName(module, source, strlen(source));
    const char *digest = ir_digest(LLVMGetBufferStart(bitcode), LLVMGetBufferSize(bitcode));
    bool ok = ir_write(text_format("%s/%s.bc", folder, digest), bitcode);
    LLVMDisposeMemoryBuffer(bitcode);
    return ok;
}
