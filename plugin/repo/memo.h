/* Remembering what a sequence of passes does to one function. */
#pragma once

#include "plugin/repo/codec.h"

#include <llvm/Analysis/TargetLibraryInfo.h>

namespace llvm
{
class PassBuilder;
class TargetMachine;
class raw_pwrite_stream;
} // namespace llvm

namespace temper
{

/* What all the levels share during one compile. */
struct Compile {
    struct session *session = nullptr;
    /* Warnings and errors so far. Work that raised one is never stored, so it is raised again. */
    unsigned diagnostics = 0;
};

/* One function at a time: find(), and then replay() after a hit or store() after a miss. */
class Memo
{
  public:
    enum Outcome : uint8_t { REFUSED, MISS, HIT };

    Memo(Compile &shared, enum entry_kind stored) : compile(shared), kind(stored)
    {
    }

    /* Names the passes that the next functions go through. Call it again whenever a module pass
     * may have run. */
    void enter_pass(StringRef name);

    /* `facts` adds to the key what else these passes know about the globals in writer.globals. */
    Outcome find(Function &target, function_ref<void(Writer &)> facts);

    /* Makes the passes' changes to the module and to the function's header; `rest` reads what
     * store() was given to write. */
    void replay(function_ref<void(Reader &)> rest);
    void store(function_ref<void(Writer &)> rest);

  private:
    /* What passes may change of a global that the function refers to. */
    struct Traits {
        MaybeAlign alignment;
        AttributeList attributes;
    };

    void describe_module(Module &module);
    void describe_surroundings();
    uint64_t fingerprint(const Function &declaration);
    bool conditions_hold();
    void write_conditions(ArrayRef<Function *> created);
    void write_created(ArrayRef<Function *> functions, ArrayRef<GlobalVariable *> variables);
    void write_changes();
    static Traits traits_of(const GlobalValue &global);

    Compile &compile;
    enum entry_kind kind;
    Writer writer, aside, result;
    std::unique_ptr<TargetLibraryInfoImpl> library;

    struct key pass_key = {};
    bool module_described = false;
    struct key parent_if_run = {}, parent_if_never_run = {};

    Function *function = nullptr;
    struct lookup lookup = {};
    std::unique_ptr<Reader> reader;
    std::vector<Traits> traits; /* of writer.globals, before the passes */
    Function *last_function = nullptr;
    GlobalVariable *last_variable = nullptr;
    unsigned diagnostics_before = 0;
};

/* The optimiser's level. `compile` must outlive the builder's passes. */
void reuse_optimised_functions(PassBuilder &builder, Compile &compile);

/* Runs clang's code generator, with the code level if the session uses it. Returns false, having
 * written nothing, if the target has no such pipeline. */
bool generate_object(Module &module, TargetMachine &machine, raw_pwrite_stream &object,
                     Compile &compile);

} // namespace temper
