/* The optimiser's level. clang's own pipeline runs, with every pass that sees more than one
 * function: the inliner, IPSCCP, GlobalOpt, attribute inference and the rest. Most of the time goes
 * to the pipelines of function passes between them, and each run of one of those is remembered.
 *
 * On a hit the body is replaced by a stub and the passes are skipped, save the few that LLVM
 * requires. The stored body is read when the pipeline ends. */
#include "plugin/repo/memo.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/GlobalsModRef.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Passes/PassBuilder.h>

namespace temper
{
namespace
{

class Optimiser
{
  public:
    explicit Optimiser(Compile &shared) : compile(shared), memo(shared, ENTRY_OPTIMISED)
    {
    }

    void before(StringRef pass, const Any &unit)
    {
        if (function) {
            depth++;
        } else if (llvm::any_cast<const Module *>(&unit)) {
            memo.enter_pass(pass);
            in_call_graph = pass == "ModuleToPostOrderCGSCCPassAdaptor";
            past_first_cleanup |= pass == "GlobalOptPass";
        } else if (const auto *target = llvm::any_cast<const Function *>(&unit)) {
            function = const_cast<Function *>(*target);
            depth = 0;
            outcome = Memo::REFUSED;
            /* The first clean-up is cheap, and its input is the largest that a function gets. */
            watched = past_first_cleanup && pass.starts_with("PassManager<") &&
                      session_uses(compile.session, LEVEL_OPTIMISER) && !function->hasOptNone();
            if (watched)
                begin(*function);
        }
    }

    void after()
    {
        if (!function || depth-- > 0)
            return;
        if (watched)
            end();
        function = nullptr;
    }

    bool replaying() const
    {
        return function && outcome == Memo::HIT;
    }

    FunctionAnalysisManager *function_analyses = nullptr;
    ModuleAnalysisManager *module_analyses = nullptr;

  private:
    /* So that what the passes do depends on the IR alone, not on how it came about. */
    void forget_analyses()
    {
        function_analyses->invalidate(*function, PreservedAnalyses::none());
        if (auto *assumptions = function_analyses->getCachedResult<AssumptionAnalysis>(*function))
            assumptions->clear();
    }

    /* What `callee` may do to each of `variables`. GlobalsAA answers only about calls, and adds
     * what the arguments allow unless the call itself touches no memory. */
    void describe_access(Writer &writer, GlobalsAAResult &facts, Function &callee,
                         ArrayRef<GlobalValue *> variables)
    {
        SmallVector<Value *, 8> arguments;
        for (Type *type : callee.getFunctionType()->params())
            arguments.push_back(PoisonValue::get(type));
        CallInst *call = CallInst::Create(&callee, arguments);
        call->setDoesNotAccessMemory();
        AAResults none(function_analyses->getResult<TargetLibraryAnalysis>(*function));
        SimpleAAQueryInfo query(none);
        for (GlobalValue *variable : variables)
            writer.number(unsigned(
                facts.getModRefInfo(call, MemoryLocation::getBeforeOrAfter(variable), query)));
        call->deleteValue();
    }

    /* GlobalsAA is the one way in which function passes learn what other functions do. */
    void describe_alias_facts(Writer &writer)
    {
        GlobalsAAResult *facts =
            module_analyses->getCachedResult<GlobalsAA>(*function->getParent());
        writer.number(facts != nullptr);
        if (!facts)
            return;
        SmallVector<GlobalValue *, 8> tracked;
        for (GlobalValue *global : writer.globals) {
            bool hidden = !isa<Function>(global) && facts->NonAddressTakenGlobals.contains(global);
            writer.number(hidden | facts->IndirectGlobals.contains(global) << 1);
            if (hidden)
                tracked.push_back(global);
        }
        for (GlobalValue *global : writer.globals) {
            auto *callee = dyn_cast<Function>(global);
            if (!callee)
                continue;
            writer.number(facts->getMemoryEffects(callee).toIntValue());
            if (!tracked.empty() && !callee->isIntrinsic())
                describe_access(writer, *facts, *callee, tracked);
        }
        /* These facts hang on instructions, which a hit replaces. */
        if (!facts->AllocsForIndirectGlobals.empty())
            for (Instruction &instruction : instructions(*function))
                if (facts->AllocsForIndirectGlobals.contains(&instruction))
                    writer.refuse(REASON_UNUSUAL_IR);
    }

    void begin(Function &target)
    {
        forget_analyses();
        outcome = memo.find(target, [&](Writer &writer) { describe_alias_facts(writer); });
        if (outcome == Memo::HIT) {
            delete_body(target);
            new UnreachableInst(target.getContext(),
                                BasicBlock::Create(target.getContext(), "", &target));
        } else if (outcome == Memo::MISS && in_call_graph) {
            for (Instruction &instruction : instructions(target))
                if (auto *call = dyn_cast<CallBase>(&instruction);
                    call && !call->getCalledFunction())
                    indirect_calls.emplace_back(call);
        }
    }

    /* LLVM watches these very calls to decide whether to inline again, and a hit deletes them. */
    bool devirtualised() const
    {
        return llvm::any_of(indirect_calls, [](Value *value) {
            auto *call = dyn_cast_or_null<CallBase>(value);
            return call && call->getCalledFunction();
        });
    }

    void end()
    {
        forget_analyses();
        if (outcome == Memo::HIT) {
            delete_body(*function);
            memo.replay([&](Reader &reader) { read_body(reader, *function); });
        } else if (outcome == Memo::MISS) {
            memo.store([&](Writer &writer) {
                if (devirtualised())
                    writer.refuse(REASON_DEVIRTUALISED);
                write_body(writer, *function);
            });
        }
        indirect_calls.clear();
    }

    Compile &compile;
    Memo memo;
    bool in_call_graph = false, past_first_cleanup = false;

    Function *function = nullptr; /* on which a pass is running */
    unsigned depth = 0;           /* of passes within it */
    bool watched = false;         /* that pass is a pipeline to remember */
    Memo::Outcome outcome = Memo::REFUSED;
    std::vector<WeakTrackingVH> indirect_calls;
};

/* Says that a replayed pipeline changed the function, so that LLVM updates its call graph. Each
 * pipeline that runs under the inliner has a peephole point to hold this. */
struct ReportChange : PassInfoMixin<ReportChange> {
    explicit ReportChange(const Optimiser &of) : optimiser(of)
    {
    }

    PreservedAnalyses run(Function &, FunctionAnalysisManager &) const
    {
        return optimiser.replaying() ? PreservedAnalyses::none() : PreservedAnalyses::all();
    }

    static bool isRequired()
    {
        return true;
    }

    const Optimiser &optimiser;
};

} // namespace

void reuse_optimised_functions(PassBuilder &builder, Compile &compile)
{
    auto optimiser = std::make_shared<Optimiser>(compile);
    builder.registerAnalysisRegistrationCallback(
        [=](FunctionAnalysisManager &manager) { optimiser->function_analyses = &manager; });
    builder.registerAnalysisRegistrationCallback(
        [=](ModuleAnalysisManager &manager) { optimiser->module_analyses = &manager; });
    builder.registerPeepholeEPCallback([=](FunctionPassManager &passes, OptimizationLevel) {
        passes.addPass(ReportChange(*optimiser));
    });

    PassInstrumentationCallbacks &hooks = *builder.getPassInstrumentationCallbacks();
    hooks.registerShouldRunOptionalPassCallback(
        [=](StringRef, const Any &) { return !optimiser->replaying(); });
    hooks.registerBeforeNonSkippedPassCallback(
        [=](StringRef pass, const Any &unit) { optimiser->before(pass, unit); });
    hooks.registerAfterPassCallback(
        [=](StringRef, const Any &, const PreservedAnalyses &) { optimiser->after(); });
    hooks.registerAfterPassInvalidatedCallback(
        [=](StringRef, const PreservedAnalyses &) { optimiser->after(); });
}

} // namespace temper
