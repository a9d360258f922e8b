/* What the writer and the reader of machine code share.
 *
 * A function is stored as it stands before LLVM's AsmPrinter: instructions with real registers, in
 * their final order, with the frame, constants, jump tables, unwind and exception data and the
 * places of variables. Only what the AsmPrinter reads is kept. */
#pragma once

#include "plugin/repo/codec.h"

#include <llvm/CodeGen/MachineConstantPool.h>
#include <llvm/CodeGen/MachineFrameInfo.h>
#include <llvm/CodeGen/MachineFunction.h>
#include <llvm/CodeGen/MachineJumpTableInfo.h>
#include <llvm/CodeGen/MachineRegisterInfo.h>
#include <llvm/CodeGen/PseudoSourceValueManager.h>
#include <llvm/CodeGen/TargetInstrInfo.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCDwarf.h>

namespace temper
{

/* What follows an instruction's operands, as bits. */
enum Extra : uint8_t { CALL_SITE = 1, STACK_ACCESS = 2, HEAP_TYPE = 4 };

/* These call `each` with the plain fields of a thing, for writing and for reading alike. */

template <class Each> void fields(MachineFunction &code, Each each)
{
    MachineFrameInfo &frame = code.getFrameInfo();
    each(code.Alignment.ShiftValue, code.ExposesReturnsTwice, code.HasInlineAsm, code.CallsEHReturn,
         code.CallsUnwindInit, code.HasEHScopes, code.HasFakeUses, code.UseDebugInstrRef);
    each(frame.NumFixedObjects, frame.HasVarSizedObjects, frame.FrameAddressTaken,
         frame.ReturnAddressTaken, frame.StackSize, frame.OffsetAdjustment,
         frame.MaxAlignment.ShiftValue, frame.AdjustsStack, frame.HasCalls, frame.StackProtectorIdx,
         frame.MaxCallFrameSize, frame.HasOpaqueSPAdjustment, frame.HasCopyImplyingStackAdjustment,
         frame.HasVAStart, frame.HasMustTailInVarArgFunc, frame.HasTailCall, frame.UnsafeStackSize);
    each(code.getConstantPool()->PoolAlignment.ShiftValue);
}

template <class Each> void fields(MachineFrameInfo::StackObject &object, Each each)
{
    each(object.SPOffset, object.Size, object.Alignment.ShiftValue, object.isImmutable,
         object.isSpillSlot, object.StackID, object.isAliased);
}

template <class Each> void fields(MachineBasicBlock &block, Each each)
{
    each(block.Alignment.ShiftValue, block.MaxBytesForAlignment, block.IsEHPad,
         block.MachineBlockAddressTaken, block.LabelMustBeEmitted, block.IsEHScopeEntry);
}

template <class Each> void fields(MCCFIInstruction::CommonFields &rule, Each each)
{
    each(rule.Register, rule.Offset, rule.Register2, rule.AddressSpace);
}

/* An operand's kind and flags are bit-fields that fill its first word. */
enum : uint8_t { OPERAND_FLAG_BYTES = 4 };
static_assert(offsetof(MachineOperand, SmallContents) == OPERAND_FLAG_BYTES);

} // namespace temper
