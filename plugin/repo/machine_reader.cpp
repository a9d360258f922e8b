#include "plugin/repo/machine.h"

namespace temper
{
namespace
{

class MachineReader
{
  public:
    MachineReader(Reader &from, MachineFunction &to) : in(from), code(to)
    {
    }

    void read()
    {
        repeat([&] { code.push_back(code.CreateMachineBasicBlock()); });
        header();
        for (MachineBasicBlock &each : code)
            contents(each);
        repeat([&] {
            Constant *value = in.constant();
            code.getConstantPool()->Constants.emplace_back(value, *decodeMaybeAlign(in.number()));
        });
        jump_tables();
        repeat([&] { code.FrameInstructions.push_back(unwind_rule()); });
        exceptions();
        repeat([&] {
            auto *variable = in.node<DILocalVariable>();
            auto *formula = in.node<DIExpression>();
            auto *place = in.node<DILocation>();
            code.setVariableDbgInfo(variable, formula, int(in.signed_number()), place);
        });
    }

  private:
    template <class T> void plain(T &thing)
    {
        fields(thing, [&](auto &...field) { ((field = in.signed_number()), ...); });
    }

    template <class Each> void repeat(Each each)
    {
        for (size_t left = in.number(); left; left--)
            each();
    }

    template <class List> void numbers(List &items)
    {
        repeat([&] { items.push_back(in.signed_number()); });
    }

    template <class List> void blocks(List &items)
    {
        repeat([&] { items.push_back(block()); });
    }

    MachineBasicBlock *block()
    {
        uint64_t place = in.number();
        return place ? code.getBlockNumbered(place - 1) : nullptr;
    }

    MCSymbol *label()
    {
        uint64_t number = in.number();
        if (number > labels.size())
            labels.push_back(code.getContext().createTempSymbol());
        return number ? labels[number - 1] : nullptr;
    }

    void header()
    {
        plain(code);
        code.getProperties().Properties = in.number();
        repeat([&] {
            plain(code.getFrameInfo().Objects.emplace_back(0, Align(), 0, false, false, nullptr,
                                                           false));
        });
        BitVector &reserved = code.getRegInfo().ReservedRegs;
        reserved.resize(in.number());
        reserved.Bits.clear();
        numbers(reserved.Bits);
    }

    void operand(MachineOperand &made)
    {
        StringRef flags = in.bytes(OPERAND_FLAG_BYTES);
        memcpy(static_cast<void *>(&made), flags.data(), flags.size());
        auto &content = made.Contents;
        switch (made.getType()) {
        case MachineOperand::MO_Register:
            made.SmallContents.RegNo = in.number();
            return;
        case MachineOperand::MO_Immediate:
            return made.setImm(in.signed_number());
        case MachineOperand::MO_CImmediate:
            return made.setCImm(cast<ConstantInt>(in.constant()));
        case MachineOperand::MO_FPImmediate:
            return made.setFPImm(cast<ConstantFP>(in.constant()));
        case MachineOperand::MO_MachineBasicBlock:
            return made.setMBB(block());
        case MachineOperand::MO_FrameIndex:
        case MachineOperand::MO_JumpTableIndex:
            return made.setIndex(int(in.signed_number()));
        case MachineOperand::MO_ConstantPoolIndex:
            made.setIndex(int(in.number()));
            return made.setOffset(in.signed_number());
        case MachineOperand::MO_ExternalSymbol:
            content.OffsetedInfo.Val.SymbolName = code.createExternalSymbolName(in.text());
            return made.setOffset(in.signed_number());
        case MachineOperand::MO_GlobalAddress:
            content.OffsetedInfo.Val.GV = cast<GlobalValue>(in.constant());
            return made.setOffset(in.signed_number());
        case MachineOperand::MO_RegisterMask:
            return made.setRegMask(
                code.getSubtarget().getRegisterInfo()->getRegMasks()[in.number()]);
        case MachineOperand::MO_Metadata:
            return made.setMetadata(in.node<MDNode>());
        case MachineOperand::MO_MCSymbol:
            content.Sym = label();
            return;
        case MachineOperand::MO_CFIIndex:
            content.CFIIndex = in.number();
            return;
        default:
            made.setInstrRefInstrIndex(in.number());
            return made.setInstrRefOpIndex(in.number());
        }
    }

    const PseudoSourceValue *memory_source()
    {
        PseudoSourceValueManager &sources = code.getPSVManager();
        switch (in.number()) {
        case PseudoSourceValue::Stack:
            return sources.getStack();
        case PseudoSourceValue::GOT:
            return sources.getGOT();
        case PseudoSourceValue::JumpTable:
            return sources.getJumpTable();
        case PseudoSourceValue::ConstantPool:
            return sources.getConstantPool();
        default:
            return sources.getFixedStack(int(in.signed_number()));
        }
    }

    void extras(MachineInstr &made)
    {
        uint64_t present = in.number();
        if (present & CALL_SITE) {
            auto &arguments = code.CallSitesInfo[&made].ArgRegPairs;
            repeat([&] {
                Register holder = unsigned(in.number());
                arguments.emplace_back(holder, in.number());
            });
        }
        if (present & STACK_ACCESS) {
            MachinePointerInfo source(memory_source());
            auto flags = MachineMemOperand::Flags(in.number());
            uint64_t size = in.number();
            LocationSize bytes =
                size ? LocationSize::precise(size - 1) : LocationSize::beforeOrAfterPointer();
            made.addMemOperand(code, code.getMachineMemOperand(source, flags, bytes, Align()));
        }
        if (present & HEAP_TYPE)
            made.setHeapAllocMarker(code, in.node<MDNode>());
    }

    /* Operands are put in place directly, since addOperand() would reorder and tie them. */
    void instruction(MachineBasicBlock &parent, unsigned opcode)
    {
        uint64_t flags = in.number();
        MachineInstr *made = code.CreateMachineInstr(
            code.getSubtarget().getInstrInfo()->get(opcode), in.node<DILocation>(), true);
        unsigned count = in.number();
        if (!made->Operands || made->CapOperands.getSize() < count) {
            made->CapOperands = MachineFunction::OperandCapacity::get(count);
            made->Operands = code.allocateOperandArray(made->CapOperands);
        }
        for (unsigned i = 0; i < count; i++) {
            auto *item = new (made->Operands + i) MachineOperand(MachineOperand::MO_Register);
            item->ParentMI = made;
            operand(*item);
        }
        made->NumOperands = count;
        parent.Insts.push_back(made);
        made->Flags = flags;
        extras(*made);
    }

    void contents(MachineBasicBlock &of)
    {
        plain(of);
        blocks(of.Successors);
        blocks(of.Predecessors);
        while (uint64_t opcode = in.number())
            instruction(of, opcode - 1);
    }

    void jump_tables()
    {
        uint64_t kind = in.number();
        if (!kind)
            return;
        MachineJumpTableInfo *tables = code.getOrCreateJumpTableInfo(kind - 1);
        repeat([&] {
            auto &table = tables->JumpTables.emplace_back(std::vector<MachineBasicBlock *>());
            table.Hotness = MachineFunctionDataHotness(in.number());
            blocks(table.MBBs);
        });
    }

    MCCFIInstruction unwind_rule()
    {
        auto operation = MCCFIInstruction::OpType(in.number());
        if (operation == MCCFIInstruction::OpEscape)
            return MCCFIInstruction::createEscape(nullptr, in.text());
        MCCFIInstruction::CommonFields common;
        plain(common);
        return {operation, nullptr, common, SMLoc()};
    }

    void exceptions()
    {
        repeat([&] {
            LandingPadInfo &pad = code.LandingPads.emplace_back(nullptr);
            pad.LandingPadLabel = label();
            repeat([&] { pad.BeginLabels.push_back(label()); });
            repeat([&] { pad.EndLabels.push_back(label()); });
            numbers(pad.TypeIds);
            pad.LandingPadBlock = block();
        });
        repeat([&] { code.TypeInfos.push_back(cast_or_null<GlobalValue>(in.constant())); });
        numbers(code.FilterIds);
        numbers(code.FilterEnds);
    }

    Reader &in;
    MachineFunction &code;
    SmallVector<MCSymbol *, 16> labels;
};

} // namespace

void read_machine_code(Reader &reader, MachineFunction &code)
{
    MachineReader(reader, code).read();
}

} // namespace temper
