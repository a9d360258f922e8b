/* The program repository's plugin for clang: its entry points, and the module level, at which
 * unchanged IR gets its stored object without being optimised or compiled. */
#include "plugin/repo/memo.h"

#include <llvm-c/Core.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Plugins/PassPlugin.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/StringSaver.h>
#include <llvm/Target/TargetMachine.h>

namespace temper
{
namespace
{

/* Counts what clang is asked to report, on the way to clang's own handler. */
struct CountingHandler : DiagnosticHandler {
    CountingHandler(std::unique_ptr<DiagnosticHandler> clangs, unsigned &counter)
        : inner(std::move(clangs)), count(counter)
    {
    }

    bool handleDiagnostics(const DiagnosticInfo &diagnostic) override
    {
        const auto *remark = dyn_cast<DiagnosticInfoOptimizationBase>(&diagnostic);
        count += !remark || remark->isEnabled();
        return inner->handleDiagnostics(diagnostic);
    }

    std::unique_ptr<DiagnosticHandler> inner;
    unsigned &count;
};

/* The assembler reads files for these two directives, in any case of letters. A macro could spell
 * them in pieces. */
bool may_read_files(StringRef assembly)
{
    return assembly.contains_insensitive(".incbin") || assembly.contains_insensitive(".include") ||
           assembly.contains_insensitive(".macro") || assembly.contains_insensitive(".irp");
}

/* Adds what bitcode leaves out: the order of each local value's uses. Returns false if the object
 * would depend on more than the IR. */
bool describe_beyond_bitcode(Module &module, struct buffer &out)
{
    auto add_uses = [&](const Value &value) {
        if (!value.hasNUsesOrMore(2))
            return;
        for (const Use &use : value.uses()) {
            if (const auto *user = dyn_cast<Instruction>(use.getUser());
                user && user->getParent()) {
                buffer_add_uleb(&out, user->getParent()->getNumber());
                buffer_add_uleb(&out, user->Order);
            }
        }
    };
    for (Function &function : module) {
        for (BasicBlock &block : function)
            block.renumberInstructions();
        llvm::for_each(function, add_uses);
        for (Instruction &instruction : instructions(function)) {
            add_uses(instruction);
            if (auto *call = dyn_cast<CallBase>(&instruction); call && call->isInlineAsm())
                if (may_read_files(cast<InlineAsm>(call->getCalledOperand())->getAsmString()))
                    return false;
        }
    }
    return !may_read_files(module.getModuleInlineAsm());
}

/* Leaves the passes that cannot be skipped nothing to do. Moving is far quicker than deleting;
 * the context owns the module that gets it all. */
void empty(Module &module)
{
    auto *attic = new Module("", module.getContext());
    attic->FunctionList.splice(attic->end(), module.FunctionList);
    attic->GlobalList.splice(attic->global_end(), module.GlobalList);
    attic->AliasList.splice(attic->alias_end(), module.AliasList);
    attic->IFuncList.splice(attic->ifunc_end(), module.IFuncList);
    std::swap(attic->ComdatSymTab, module.ComdatSymTab);
    while (!module.named_metadata_empty())
        module.eraseNamedMetadata(&*module.named_metadata_begin());
    module.setModuleInlineAsm("");
}

bool is_exact_llvm()
{
    unsigned major, minor, patch;
    LLVMGetVersion(&major, &minor, &patch);
    return major == LLVM_VERSION_MAJOR && minor == LLVM_VERSION_MINOR &&
           patch == LLVM_VERSION_PATCH;
}

/* A compile from its first pass to its object. */
class Run
{
  public:
    explicit Run(const TargetMachine &machine)
    {
        /* clang keeps its back end's command line here, for CodeView. */
        cl::TokenizeGNUCommandLine(machine.Options.MCOptions.CommandlineArgs, saver, words);
        words.push_back(nullptr);
    }

    /* Before any pass. */
    void begin(Module &module)
    {
        started = true;
        compile.session = session_begin(words.data(), module.getSourceFileName().c_str());
        LLVMContext &context = module.getContext();
        const Triple &target = module.getTargetTriple();
        if (context.getDiagHandlerPtr()->isAnyRemarkEnabled() || context.getLLVMRemarkStreamer())
            session_bar(compile.session, ALL_LEVELS, REASON_REPORTS);
        if (target.getArch() != Triple::x86_64 || !target.isOSBinFormatELF())
            session_bar(compile.session, ALL_LEVELS, REASON_TARGET);
        if (!context.shouldDiscardValueNames())
            session_bar(compile.session, LEVEL_OPTIMISER, REASON_LLVM_OPTION);
        if (session_uses(compile.session, ALL_LEVELS))
            context.setDiagnosticHandler(std::make_unique<CountingHandler>(
                context.getDiagnosticHandler(), compile.diagnostics));
        if (session_uses(compile.session, LEVEL_MODULE))
            find_module(module);
    }

    /* After the last pass. */
    void end_optimising()
    {
        if (started && !session_uses(compile.session, LEVEL_MODULE | LEVEL_CODE))
            end();
    }

    /* Returns false to leave the object to clang. */
    bool write_object(Module &module, TargetMachine &machine, raw_pwrite_stream &stream)
    {
        if (!compile.session)
            return false;
        bool written = true;
        if (module_hit) {
            StringRef stored(static_cast<const char *>(lookup.entry.bytes), lookup.entry.size);
            stream << stored.split('\0').second;
            session_hit(compile.session, &lookup);
        } else {
            SmallString<0> object;
            raw_svector_ostream capture(object);
            written = generate_object(module, machine, capture, compile);
            stream << object;
            if (written && session_uses(compile.session, LEVEL_MODULE))
                session_miss(compile.session, &lookup,
                             compile.diagnostics ? REASON_MODULE_WARNING : COUNTER_NONE,
                             object.data(), object.size());
        }
        end();
        return written;
    }

    Compile compile;
    bool started = false, module_hit = false;

  private:
    void find_module(Module &module)
    {
        struct key key = session_module_key(compile.session);
        struct buffer rest = {};
        if (!describe_beyond_bitcode(module, rest))
            session_bar(compile.session, LEVEL_MODULE, REASON_OTHER_FILES);
        key = key_derive(key, rest.bytes, rest.size);
        buffer_free(&rest);
        if (!session_uses(compile.session, LEVEL_MODULE))
            return;
        SmallVector<char, 0> bitcode;
        BitcodeWriter writer(bitcode);
        writer.writeModule(module);
        writer.writeStrtab();
        key = key_derive(key, bitcode.data(), bitcode.size());
        module_hit = session_find(compile.session, &lookup, ENTRY_MODULE, key);
        if (module_hit)
            empty(module);
    }

    void end()
    {
        session_end(std::exchange(compile.session, nullptr));
    }

    BumpPtrAllocator memory;
    StringSaver saver{memory};
    SmallVector<const char *, 128> words;
    struct lookup lookup = {};
};

/* Never freed, since clang may hold on to the counting handler. */
Run *current;

void register_callbacks(PassBuilder &builder)
{
    current = nullptr;
    if (!session_wanted())
        return;
    /* The plugin reaches into LLVM's classes, so it must not even look at another release's. */
    if (!is_exact_llvm())
        return session_count_other_compiler();
    /* A linker that loads the plugin has no such command line. */
    if (!builder.TM || builder.TM->Options.MCOptions.CommandlineArgs.empty())
        return;
    current = new Run(*builder.TM);

    /* The callbacks are destroyed when the optimiser ends, and nothing else marks that. */
    std::shared_ptr<Run> run(current, [](Run *ended) { ended->end_optimising(); });
    PassInstrumentationCallbacks &hooks = *builder.getPassInstrumentationCallbacks();
    hooks.registerBeforeNonSkippedPassCallback([run](StringRef, const Any &unit) {
        if (!run->started)
            run->begin(const_cast<Module &>(*llvm::any_cast<const Module *>(unit)));
    });
    hooks.registerShouldRunOptionalPassCallback(
        [run](StringRef, const Any &) { return !run->module_hit; });
    reuse_optimised_functions(builder, run->compile);
}

bool before_code_generation(Module &module, TargetMachine &machine, CodeGenFileType,
                            raw_pwrite_stream &stream)
{
    return current && current->write_object(module, machine, stream);
}

} // namespace
} // namespace temper

extern "C" __attribute__((visibility("default"))) llvm::PassPluginLibraryInfo
llvmGetPassPluginInfo()
{
    return {LLVM_PLUGIN_API_VERSION, "temper-repo", "1", temper::register_callbacks,
            temper::before_code_generation};
}
