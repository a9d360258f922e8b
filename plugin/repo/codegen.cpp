/* The code generator's level. clang's own pipeline is built, with one pass of ours before the first
 * that works on a function and another before the AsmPrinter. What lies between them is remembered.
 * The AsmPrinter always runs, so the object, its debug data and its unwind tables are LLVM's own
 * work, made from this compile's symbols and lines. */
#include "plugin/repo/memo.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/CodeGen/MachineFunction.h>
#include <llvm/CodeGen/MachineModuleInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/LegacyPassManagers.h>
#include <llvm/Target/TargetMachine.h>

namespace temper
{
namespace
{

using Globals = SmallSetVector<GlobalValue *, 16>;

Globals globals_used_by(Function &function)
{
    Globals used;
    for (Instruction &instruction : instructions(function))
        for (Value *operand : instruction.operands())
            if (auto *global = dyn_cast<GlobalValue>(operand))
                if (!global->HasLLVMReservedName)
                    used.insert(global);
    return used;
}

/* The code generator also edits the IR, and the table of address-significant symbols lists what
 * the IR uses in the end. These two carry just that much of the edits over. */

void write_use_changes(Writer &writer, const Globals &before, const Globals &after)
{
    for (auto [from, other] : {std::pair(&before, &after), std::pair(&after, &before)}) {
        for (GlobalValue *global : *from)
            if (!other->contains(global))
                writer.constant(global);
        writer.constant(nullptr);
    }
}

void read_use_changes(Reader &reader, Function &function)
{
    while (Constant *dropped = reader.constant())
        for (Instruction &instruction : instructions(function))
            instruction.replaceUsesOfWith(dropped, PoisonValue::get(dropped->getType()));
    while (Constant *added = reader.constant())
        new FreezeInst(added, "", function.getEntryBlock().begin());
}

/* The first function to need a thunk adds it to the module, so none of them can be skipped. */
bool needs_thunks(const Function &function)
{
    StringRef features = function.getFnAttribute("target-features").getValueAsString();
    return features.contains("+retpoline") || features.contains("+lvi-") ||
           function.hasFnAttribute(Attribute::FnRetThunkExtern);
}

class CodeLevel
{
  public:
    explicit CodeLevel(Compile &compile) : memo(compile, ENTRY_CODE)
    {
    }

    /* The manager of these passes walks its list by index, so a hit takes the middle out of it. */
    void begin(Function &function)
    {
        restore_passes();
        outcome = Memo::REFUSED;
        if (function.hasAvailableExternallyLinkage() || manager_of(first) != manager_of(last))
            return;
        outcome = memo.find(function, [&](Writer &writer) {
            /* Indirect branch tracking marks only the functions that a pointer can reach. */
            writer.number(function.hasAddressTaken());
            if (needs_thunks(function))
                writer.refuse(REASON_UNUSUAL_CODE);
        });
        if (outcome == Memo::MISS)
            used_before = globals_used_by(function);
        if (outcome == Memo::HIT) {
            auto &passes = manager_of(first)->PassVector;
            all_passes = passes;
            passes.erase(llvm::find(passes, first) + 1, llvm::find(passes, last));
        }
    }

    void end(Function &function, MachineModuleInfo &machine)
    {
        if (outcome == Memo::HIT) {
            memo.replay([&](Reader &reader) {
                read_use_changes(reader, function);
                read_machine_code(reader, machine.getOrCreateMachineFunction(function));
            });
        } else if (outcome == Memo::MISS) {
            memo.store([&](Writer &writer) {
                write_use_changes(writer, used_before, globals_used_by(function));
                write_machine_code(writer, machine.getOrCreateMachineFunction(function));
            });
        }
    }

    void restore_passes()
    {
        if (!all_passes.empty())
            manager_of(first)->PassVector = all_passes;
        all_passes.clear();
    }

    Pass *first = nullptr, *last = nullptr;

  private:
    static PMDataManager *manager_of(Pass *pass)
    {
        return &pass->getResolver()->getPMDataManager();
    }

    Memo memo;
    Memo::Outcome outcome = Memo::REFUSED;
    Globals used_before;
    SmallVector<Pass *, 16> all_passes; /* while some are taken out */
};

/* Neither preserves any analysis, so the AsmPrinter's are computed after the second. */
template <bool is_first> struct Boundary : FunctionPass {
    static inline char ID;
    CodeLevel &level;

    explicit Boundary(CodeLevel &of) : FunctionPass(ID), level(of)
    {
        (is_first ? level.first : level.last) = this;
    }

    void getAnalysisUsage(AnalysisUsage &usage) const override
    {
        usage.addRequired<MachineModuleInfoWrapperPass>();
    }

    bool runOnFunction(Function &function) override
    {
        if (is_first)
            level.begin(function);
        else
            level.end(function, getAnalysis<MachineModuleInfoWrapperPass>().getMMI());
        return true;
    }
};

/* Every pass must be back in the list to be finalised. */
struct RestorePasses : ModulePass {
    static inline char ID;
    CodeLevel &level;

    explicit RestorePasses(CodeLevel &of) : ModulePass(ID), level(of)
    {
    }

    bool runOnModule(Module &) override
    {
        level.restore_passes();
        return false;
    }
};

struct PassList : legacy::PassManagerBase {
    std::vector<Pass *> passes;

    void add(Pass *pass) override
    {
        passes.push_back(pass);
    }
};

/* The list ends with the AsmPrinter and the pass that frees the machine code. */
void add_boundaries(std::vector<Pass *> &passes, CodeLevel &level)
{
    auto last_for_module = llvm::find_if(reverse(passes), [](Pass *pass) {
        return pass->getPassKind() == PT_Module && !pass->getAsImmutablePass();
    });
    passes.insert(last_for_module.base(), new Boundary<true>(level));
    passes.insert(passes.end() - 2, new Boundary<false>(level));
    passes.push_back(new RestorePasses(level));
}

} // namespace

bool generate_object(Module &module, TargetMachine &machine, raw_pwrite_stream &object,
                     Compile &compile)
{
    PassList list;
    list.add(createTargetTransformInfoWrapperPass(machine.getTargetIRAnalysis()));
    if (machine.addPassesToEmitFile(list, object, nullptr, CodeGenFileType::ObjectFile))
        return false;
    CodeLevel level(compile);
    if (session_uses(compile.session, LEVEL_CODE) && machine.getOptLevel() != CodeGenOptLevel::None)
        add_boundaries(list.passes, level);
    legacy::PassManager manager;
    for (Pass *pass : list.passes)
        manager.add(pass);
    manager.run(module);
    return true;
}

} // namespace temper
