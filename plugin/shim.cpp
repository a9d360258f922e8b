#include "plugin/shim.h"

#include <llvm/Analysis/BlockFrequencyInfo.h>
#include <llvm/Analysis/BranchProbabilityInfo.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ModuleSummaryAnalysis.h>
#include <llvm/Analysis/ProfileSummaryInfo.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Plugins/PassPlugin.h>
#include <llvm/ProfileData/InstrProf.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/CallPromotionUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/CodeExtractor.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

using namespace llvm;

namespace
{

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): LLVM's options register themselves so.
cl::list<std::string> options("temper-", cl::AlwaysPrefix, cl::desc("KEY=VALUE for temper"));

struct TemperPass : PassInfoMixin<TemperPass> {
    moment when;
    explicit TemperPass(moment point) : when(point)
    {
    }
    PreservedAnalyses run(Module &module, ModuleAnalysisManager &)
    {
        return plugin_run(when, wrap(&module)) ? PreservedAnalyses::none()
                                               : PreservedAnalyses::all();
    }
};

// No extension point lies next to the profile's passes, so they are watched for by name.
struct Watcher {
    ModuleAnalysisManager *analyses = nullptr;
    bool counted = false;

    void run(moment when, const Any &unit)
    {
        Module &module = *const_cast<Module *>(any_cast<const Module *>(unit));
        if (plugin_run(when, wrap(&module)))
            analyses->invalidate(module, PreservedAnalyses::none());
    }
    void before(StringRef pass, const Any &unit)
    {
        if (!counted && (pass == "PGOInstrumentationGen" || pass == "PGOInstrumentationUse"))
            run(MOMENT_BEFORE_COUNTS, unit);
    }
    void after(StringRef pass, const Any &unit)
    {
        if (pass == "SampleProfileLoaderPass")
            run(MOMENT_SAMPLED, unit);
        else if (pass == "PGOInstrumentationGen" && !std::exchange(counted, true))
            run(MOMENT_INSTRUMENTED, unit);
        else if (pass == "PGOInstrumentationUse" && !std::exchange(counted, true))
            run(MOMENT_PROFILED, unit);
    }
};

void register_hooks(PassBuilder &builder)
{
    auto add = [](moment when) {
        return [when](ModulePassManager &passes, auto...) { passes.addPass(TemperPass(when)); };
    };
    builder.registerPipelineStartEPCallback(add(MOMENT_START));
    builder.registerOptimizerEarlyEPCallback(add(MOMENT_INLINED));

    auto watcher = std::make_shared<Watcher>();
    builder.registerAnalysisRegistrationCallback(
        [watcher](ModuleAnalysisManager &analyses) { watcher->analyses = &analyses; });
    PassInstrumentationCallbacks &callbacks = *builder.getPassInstrumentationCallbacks();
    callbacks.registerBeforeNonSkippedPassCallback(
        [watcher](StringRef pass, const Any &unit) { watcher->before(pass, unit); });
    callbacks.registerAfterPassCallback(
        [watcher](StringRef pass, const Any &unit, auto &) { watcher->after(pass, unit); });
}

} // namespace

extern "C" [[gnu::visibility("default")]] PassPluginLibraryInfo llvmGetPassPluginInfo()
{
    return {LLVM_PLUGIN_API_VERSION, "temper", LLVM_VERSION_STRING, register_hooks};
}

const char *shim_option(const char *key)
{
    size_t length = strlen(key);
    for (const std::string &option : reverse(options))
        if (option.compare(0, length, key) == 0 && option[length] == '=')
            return option.c_str() + length + 1;
    return nullptr;
}

void shim_error(LLVMModuleRef module, const char *message)
{
    unwrap(module)->getContext().emitError(Twine("temper: ") + message);
}

char *shim_profile_name(LLVMValueRef function)
{
    return strdup(getIRPGOFuncName(*unwrap<Function>(function)).c_str());
}

bool shim_entry_count(LLVMValueRef function, uint64_t *count)
{
    auto entry = unwrap<Function>(function)->getEntryCount();
    *count = entry ? entry->getCount() : 0;
    return entry.has_value();
}

uint64_t *shim_block_counts(LLVMValueRef handle)
{
    Function &function = *unwrap<Function>(handle);
    DominatorTree dominators(function);
    LoopInfo loops(dominators);
    BranchProbabilityInfo odds(function, loops, nullptr, &dominators);
    BlockFrequencyInfo frequencies(function, odds, loops);
    auto *counts = static_cast<uint64_t *>(safe_calloc(function.size(), sizeof(uint64_t)));
    for (auto [i, block] : enumerate(function))
        counts[i] = frequencies.getBlockProfileCount(&block).value_or(0);
    return counts;
}

uint64_t shim_hot_count(LLVMModuleRef module)
{
    return ProfileSummaryInfo(*unwrap(module)).getOrCompHotCountThreshold();
}

void shim_mark_loops(LLVMValueRef handle, const char *property, bool (*wanted)(void *, unsigned),
                     void *context)
{
    Function &function = *unwrap<Function>(handle);
    LLVMContext &llvm = function.getContext();
    DominatorTree dominators(function);
    LoopInfo loops(dominators);
    MDNode *mark = MDNode::get(llvm, MDString::get(llvm, property));
    for (auto [i, block] : enumerate(function)) {
        if (!loops.isLoopHeader(&block) || !wanted(context, i))
            continue;
        Loop *loop = loops.getLoopFor(&block);
        loop->setLoopID(makePostTransformationMetadata(llvm, loop->getLoopID(), {}, {mark}));
    }
}

LLVMBasicBlockRef *shim_dominators(LLVMValueRef handle)
{
    Function &function = *unwrap<Function>(handle);
    DominatorTree tree(function);
    auto *above = static_cast<LLVMBasicBlockRef *>(safe_calloc(function.size(), sizeof(void *)));
    for (auto [i, block] : enumerate(function))
        if (DomTreeNode *node = tree.getNode(&block); node && node->getIDom())
            above[i] = wrap(node->getIDom()->getBlock());
    return above;
}

LLVMValueRef shim_add_record(LLVMValueRef function, const char *name)
{
    return wrap(createPGOFuncNameVar(*unwrap<Function>(function), name));
}

bool shim_binds_locally(LLVMValueRef global)
{
    return unwrap<GlobalValue>(global)->isDSOLocal();
}

void shim_place_with_cold_code(LLVMValueRef function)
{
    unwrap<Function>(function)->setSectionPrefix("unlikely");
}

void shim_make_weak(LLVMValueRef declaration)
{
    unwrap<GlobalValue>(declaration)->setLinkage(GlobalValue::ExternalWeakLinkage);
    unwrap<GlobalValue>(declaration)->setDSOLocal(false);
}

bool shim_is_library_function(LLVMValueRef handle)
{
    const Function &function = *unwrap<Function>(handle);
    LibFunc which;
    return TargetLibraryInfoImpl(function.getParent()->getTargetTriple())
        .getLibFunc(function.getName(), which);
}

bool shim_has_block_addresses(LLVMValueRef function)
{
    return any_of(*unwrap<Function>(function), std::mem_fn(&BasicBlock::hasAddressTaken));
}

LLVMValueRef shim_clone_function(LLVMValueRef function, const char *name)
{
    ValueToValueMapTy map;
    Function *clone = CloneFunction(unwrap<Function>(function), map);
    clone->setName(name);
    clone->setComdat(nullptr);
    return wrap(clone);
}

LLVMModuleRef shim_clone_module(LLVMModuleRef module, bool (*keep)(void *, LLVMValueRef),
                                void *context)
{
    ValueToValueMapTy map;
    std::unique_ptr<Module> copy =
        CloneModule(*unwrap(module), map,
                    [=](const GlobalValue *global) { return keep(context, wrap(global)); });
    for (DICompileUnit *unit : copy->debug_compile_units()) {
        unit->replaceEnumTypes(nullptr);
        unit->replaceRetainedTypes(nullptr);
        unit->replaceGlobalVariables(nullptr);
        unit->replaceImportedEntities(nullptr);
        unit->replaceMacros(nullptr);
    }
    for (NamedMDNode &node : make_early_inc_range(copy->named_metadata()))
        if (node.getName() != "llvm.dbg.cu")
            copy->eraseNamedMetadata(&node);
    for (GlobalObject &global : copy->global_objects()) {
        global.setComdat(nullptr);
        global.removeDeadConstantUsers();
        if (global.isDeclaration() || isa<GlobalVariable>(global))
            global.clearMetadata();
    }
    if (!copy->debug_compile_units().empty())
        copy->addModuleFlag(Module::Warning, "Debug Info Version", DEBUG_METADATA_VERSION);
    return wrap(copy.release());
}

void shim_outline(LLVMValueRef function, region *regions, size_t count)
{
    CodeExtractorAnalysisCache cache(*unwrap<Function>(function));
    for (auto [i, part] : enumerate(MutableArrayRef(regions, count))) {
        CodeExtractor extractor(ArrayRef(reinterpret_cast<BasicBlock **>(part.blocks), part.count),
                                nullptr, false, nullptr, nullptr, nullptr, false, false, nullptr,
                                "cold." + std::to_string(i + 1));
        part.outlined = wrap(extractor.extractCodeRegion(cache));
    }
}

LLVMValueRef shim_guard_call(LLVMValueRef handle, LLVMValueRef address, uint32_t equal,
                             uint32_t unequal)
{
    CallBase &call = *unwrap<CallBase>(handle);
    MDNode *weights = MDBuilder(call.getContext()).createBranchWeights(equal, unequal);
    return wrap(&versionCallSite(call, unwrap(address), weights));
}

LLVMBasicBlockRef shim_split_block(LLVMValueRef handle)
{
    Instruction *instruction = unwrap<Instruction>(handle);
    return wrap(instruction->getParent()->splitBasicBlock(instruction));
}

void shim_drop_unreachable(LLVMValueRef function)
{
    EliminateUnreachableBlocks(*unwrap<Function>(function));
}

void shim_set_callee(LLVMValueRef call, LLVMValueRef callee)
{
    unwrap<CallBase>(call)->setCalledOperand(unwrap(callee));
}

void shim_match_callee(LLVMValueRef handle)
{
    CallBase &call = *unwrap<CallBase>(handle);
    const Function &callee = *call.getCalledFunction();
    call.setCallingConv(callee.getCallingConv());
    call.setAttributes(callee.getAttributes().removeFnAttributes(call.getContext()));
}

LLVMValueRef shim_add_first_constructor(LLVMModuleRef handle, const char *name)
{
    Module &module = *unwrap(handle);
    FunctionType *type = FunctionType::get(Type::getVoidTy(module.getContext()), false);
    Function *function =
        Function::createWithDefaultAttr(type, GlobalValue::InternalLinkage, 0, name, &module);
    appendToGlobalCtors(module, function, 0);
    return wrap(function);
}

LLVMMemoryBufferRef shim_bitcode_for_lto(LLVMModuleRef handle)
{
    const Module &module = *unwrap(handle);
    ProfileSummaryInfo profile(module);
    ModuleSummaryIndex summary = buildModuleSummaryIndex(module, nullptr, &profile);
    std::string bytes;
    raw_string_ostream stream(bytes);
    WriteBitcodeToFile(module, stream, false, &summary, true);
    return wrap(MemoryBuffer::getMemBufferCopy(bytes).release());
}
