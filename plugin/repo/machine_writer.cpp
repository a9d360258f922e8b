#include "plugin/repo/machine.h"

#include <llvm/CodeGen/TargetFrameLowering.h>
#include <llvm/MC/MCSymbol.h>
#include <llvm/Target/TargetMachine.h>

namespace temper
{
namespace
{

/* All that the AsmPrinter asks the target about the frame. */
SmallVector<int64_t, 16> frame_answers(MachineFunction &code)
{
    const TargetFrameLowering &lowering = *code.getSubtarget().getFrameLowering();
    TargetFrameLowering::DwarfFrameBase base = lowering.getDwarfFrameBase(code);
    SmallVector<int64_t, 16> answers = {
        lowering.hasFP(code), code.getSubtarget().getRegisterInfo()->getFrameRegister(code).id(),
        base.Kind, base.Kind == base.CFA ? base.Location.Offset : base.Location.Reg};
    for (const MachineFunction::VariableDbgInfo &variable : code.getInStackSlotVariableDbgInfo()) {
        Register from;
        answers.push_back(
            lowering.getFrameIndexReference(code, variable.getStackSlot(), from).getFixed());
        answers.push_back(from.id());
    }
    return answers;
}

/* The target's own notes on a function have a private type, so they cannot be stored. This tries
 * whether blank ones would do. They matter to debug data alone. */
bool needs_target_notes(MachineFunction &code)
{
    if (!code.getFunction().getSubprogram())
        return false;
    SmallVector<int64_t, 16> with = frame_answers(code);
    MachineFunctionInfo *notes = std::exchange(code.MFInfo, nullptr);
    code.initTargetMachineFunctionInfo(code.getSubtarget());
    bool differ = frame_answers(code) != with;
    std::exchange(code.MFInfo, notes)->~MachineFunctionInfo();
    return differ || code.getRegInfo().isUpdatedCSRsInitialized();
}

class MachineWriter
{
  public:
    MachineWriter(Writer &to, MachineFunction &from) : out(to), code(from)
    {
    }

    void write()
    {
        const MachineFrameInfo &frame = code.getFrameInfo();
        require(!frame.hasStackMap() && !frame.hasPatchPoint() && !code.hasEHFunclets() &&
                !code.hasWinCFI() && !code.hasBBSections() && !code.hasAnyCallSiteLabel() &&
                code.getCodeViewAnnotations().empty() && code.getLongjmpTargets().empty() &&
                code.CalledGlobalsInfo.empty() && !code.getSection() && !needs_target_notes(code));
        block_places.resize(code.getNumBlockIDs());
        for (auto [place, each] : enumerate(code))
            block_places[each.getNumber()] = place + 1;
        out.number(code.size());
        header();
        for (MachineBasicBlock &each : code)
            contents(each);
        constants();
        jump_tables();
        unwinding();
        exceptions();
        variables();
    }

  private:
    void require(bool usual)
    {
        if (!usual)
            out.refuse(REASON_UNUSUAL_CODE);
    }

    template <class T> void plain(T &thing)
    {
        fields(thing, [&](auto &...field) { (out.signed_number(int64_t(field)), ...); });
    }

    template <class Range, class Each> void list(const Range &items, Each each)
    {
        out.number(items.size());
        for (auto &item : items)
            each(item);
    }

    template <class Range> void numbers(const Range &items)
    {
        list(items, [&](int64_t item) { out.signed_number(item); });
    }

    template <class Range> void blocks(const Range &items)
    {
        list(items, [&](const MachineBasicBlock *item) { block(item); });
    }

    /* A landing pad that was found dead is still listed, by a label that is never defined. */
    void block(const MachineBasicBlock *which)
    {
        size_t number = which ? which->getNumber() : SIZE_MAX;
        bool alive = number < block_places.size() && code.getBlockNumbered(number) == which;
        out.number(alive ? block_places[number] : 0);
    }

    /* Labels have no names in an object, so only which are the same matters. */
    void label(const MCSymbol *symbol)
    {
        require(!symbol || (symbol->isTemporary() && symbol->getName().empty()));
        out.number(symbol ? labels.try_emplace(symbol, labels.size() + 1).first->second : 0);
    }

    void header()
    {
        plain(code);
        out.number(code.getProperties().Properties.to_ulong());
        list(code.getFrameInfo().Objects,
             [&](auto &object) { plain(const_cast<MachineFrameInfo::StackObject &>(object)); });
        const BitVector &reserved = code.getRegInfo().getReservedRegs();
        out.number(reserved.size());
        numbers(reserved.getData());
    }

    void register_mask(const uint32_t *mask)
    {
        ArrayRef<const uint32_t *> known = code.getSubtarget().getRegisterInfo()->getRegMasks();
        const auto *found = llvm::find(known, mask);
        require(found != known.end());
        out.number(found - known.begin());
    }

    void operand(const MachineOperand &each)
    {
        buffer_add(&out.out, &each, OPERAND_FLAG_BYTES);
        switch (each.getType()) {
        case MachineOperand::MO_Register:
            require(!each.getReg().isVirtual());
            return out.number(each.getReg().id());
        case MachineOperand::MO_Immediate:
            return out.signed_number(each.getImm());
        case MachineOperand::MO_CImmediate:
            return out.constant(each.getCImm());
        case MachineOperand::MO_FPImmediate:
            return out.constant(each.getFPImm());
        case MachineOperand::MO_MachineBasicBlock:
            return block(each.getMBB());
        case MachineOperand::MO_FrameIndex:
        case MachineOperand::MO_JumpTableIndex:
            return out.signed_number(each.getIndex());
        case MachineOperand::MO_ConstantPoolIndex:
            out.number(each.getIndex());
            return out.signed_number(each.getOffset());
        case MachineOperand::MO_ExternalSymbol:
            out.text(each.getSymbolName());
            return out.signed_number(each.getOffset());
        case MachineOperand::MO_GlobalAddress:
            out.constant(each.getGlobal());
            return out.signed_number(each.getOffset());
        case MachineOperand::MO_RegisterMask:
            return register_mask(each.getRegMask());
        case MachineOperand::MO_Metadata:
            return out.metadata(each.getMetadata());
        case MachineOperand::MO_MCSymbol:
            return label(each.getMCSymbol());
        case MachineOperand::MO_CFIIndex:
            return out.number(each.getCFIIndex());
        case MachineOperand::MO_DbgInstrRef:
            out.number(each.getInstrRefInstrIndex());
            return out.number(each.getInstrRefOpIndex());
        default:
            return require(false);
        }
    }

    /* Debug data describes a call's argument by the stack slot that it was loaded from. */
    const MachineMemOperand *stack_access(const MachineInstr &each) const
    {
        if (!code.getFunction().getSubprogram() || !each.hasOneMemOperand())
            return nullptr;
        return each.memoperands()[0]->getPseudoValue() ? each.memoperands()[0] : nullptr;
    }

    void extras(const MachineInstr &each)
    {
        require(!each.getPreInstrSymbol() && !each.getPostInstrSymbol() && !each.getPCSections() &&
                !each.getCFIType() && !each.getDeactivationSymbol());
        auto site = each.isCall() ? code.CallSitesInfo.find(&each) : code.CallSitesInfo.end();
        const MachineMemOperand *access = stack_access(each);
        out.number((site != code.CallSitesInfo.end() ? CALL_SITE : 0) |
                   (access ? STACK_ACCESS : 0) | (each.getHeapAllocMarker() ? HEAP_TYPE : 0));
        if (site != code.CallSitesInfo.end()) {
            require(site->second.CalleeTypeIds.empty());
            list(site->second.ArgRegPairs, [&](const MachineFunction::ArgRegPair &argument) {
                out.number(argument.Reg.id());
                out.number(argument.ArgNo);
            });
        }
        if (access) {
            const PseudoSourceValue *source = access->getPseudoValue();
            require(source->kind() <= PseudoSourceValue::FixedStack);
            out.number(source->kind());
            if (const auto *slot = dyn_cast<FixedStackPseudoSourceValue>(source))
                out.signed_number(slot->getFrameIndex());
            out.number(access->getFlags());
            out.number(access->getSize().hasValue() ? 1 + access->getSize().getValue() : 0);
        }
        if (each.getHeapAllocMarker())
            out.metadata(each.getHeapAllocMarker());
    }

    void contents(MachineBasicBlock &of)
    {
        require(!of.isIRBlockAddressTaken() && !of.isInlineAsmBrIndirectTarget() &&
                !of.CachedMCSymbol && of.PrefetchTargetCallsiteIndexes.empty());
        plain(of);
        blocks(of.Successors);
        blocks(of.Predecessors);
        for (const MachineInstr &each : of.instrs()) {
            out.number(1 + each.getOpcode());
            out.number(each.getFlags());
            out.metadata(each.getDebugLoc().getAsMDNode());
            list(ArrayRef(each.Operands, each.getNumOperands()),
                 [&](const MachineOperand &item) { operand(item); });
            extras(each);
        }
        out.number(0);
    }

    void constants()
    {
        list(code.getConstantPool()->getConstants(), [&](const MachineConstantPoolEntry &entry) {
            require(!entry.isMachineConstantPoolEntry());
            out.constant(entry.isMachineConstantPoolEntry() ? nullptr : entry.Val.ConstVal);
            out.number(encode(entry.getAlign()));
        });
    }

    void jump_tables()
    {
        const MachineJumpTableInfo *tables = code.getJumpTableInfo();
        out.number(tables ? 1 + tables->getEntryKind() : 0);
        if (tables)
            list(tables->getJumpTables(), [&](const MachineJumpTableEntry &table) {
                out.number(unsigned(table.Hotness));
                blocks(table.MBBs);
            });
    }

    void unwinding()
    {
        list(code.getFrameInstructions(), [&](MCCFIInstruction rule) {
            require(!rule.getLabel() && rule.getOperation() != MCCFIInstruction::OpLabel);
            out.number(rule.getOperation());
            if (auto *common = std::get_if<MCCFIInstruction::CommonFields>(&rule.ExtraFields))
                plain(*common);
            else if (rule.getOperation() == MCCFIInstruction::OpEscape)
                out.text(rule.getValues());
        });
    }

    void exceptions()
    {
        list(code.getLandingPads(), [&](const LandingPadInfo &pad) {
            label(pad.LandingPadLabel);
            list(pad.BeginLabels, [&](const MCSymbol *symbol) { label(symbol); });
            list(pad.EndLabels, [&](const MCSymbol *symbol) { label(symbol); });
            numbers(pad.TypeIds);
            block(pad.LandingPadBlock);
        });
        list(code.getTypeInfos(), [&](const GlobalValue *type) { out.constant(type); });
        numbers(code.FilterIds);
        numbers(code.FilterEnds);
    }

    void variables()
    {
        list(code.VariableDbgInfos, [&](const MachineFunction::VariableDbgInfo &variable) {
            require(variable.inStackSlot());
            out.metadata(variable.Var);
            out.metadata(variable.Expr);
            out.metadata(variable.Loc);
            out.signed_number(variable.inStackSlot() ? variable.getStackSlot() : 0);
        });
    }

    Writer &out;
    MachineFunction &code;
    SmallVector<unsigned, 32> block_places; /* by block number: 1 plus its place in the layout */
    DenseMap<const MCSymbol *, unsigned> labels;
};

} // namespace

void write_machine_code(Writer &writer, MachineFunction &code)
{
    MachineWriter(writer, code).write();
}

} // namespace temper
