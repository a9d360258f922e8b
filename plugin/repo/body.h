/* What the writer and the reader of a function's body share.
 *
 * A body is: the instructions of each block; the debug records; the order of use lists; the order
 * of debug uses. The orders are invisible in LLVM's text, but passes walk those lists, so equal IR
 * in another order can compile to other code.
 *
 * Arguments, blocks and instructions are numbered from 0, in that order. So are all the operands
 * of a function, which gives each use a number. */
#pragma once

#include "plugin/repo/codec.h"

#include <llvm/IR/DebugProgramInstruction.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/Instructions.h>

namespace temper
{

/* An operand is one of these, or FIRST_LOCAL plus the number of a value. */
enum OperandForm : uint8_t { A_CONSTANT, AN_ASM, SOME_METADATA, FIRST_LOCAL };
/* What a debug record points at. */
enum DebugForm : uint8_t { ONE_VALUE, VALUE_LIST, OTHER_NODE };
/* A debug record is this, or 1 plus its LocationType. */
enum : uint8_t { LABEL_RECORD };

/* Moves a use to the head of its value's list. */
inline void touch(Use &use)
{
    use.set(use.get());
}

/* The places from which debug records refer to something of this function's own. LLVM stamps each
 * such use with a rising number, and sorts by it. */
class DebugUses
{
  public:
    struct Stamp {
        ReplaceableMetadataImpl *target;
        void *from;

        uint64_t &number() const
        {
            return target->UseMap.find(from)->second.second;
        }
    };

    void add(DbgVariableRecord &record)
    {
        for (Metadata *&slot : record.DebugValues) {
            if (auto *local = dyn_cast_or_null<LocalAsMetadata>(slot))
                stamp(local, &slot);
            else if (auto *id = dyn_cast_or_null<DIAssignID>(slot))
                stamp(id->Context.getReplaceableUses(), &slot);
            else if (auto *list = dyn_cast_or_null<DIArgList>(slot))
                add(*list, &slot);
        }
    }

    std::vector<Stamp> stamps;

  private:
    template <class Target> void stamp(Target *target, void *from)
    {
        /* Only this kind of cast reaches a private base. */
        stamps.push_back({(ReplaceableMetadataImpl *)target, from});
    }

    void add(DIArgList &list, void *from)
    {
        stamp(&list, from);
        if (lists.insert(&list).second)
            for (ValueAsMetadata *&member : list.Args)
                if (isa<LocalAsMetadata>(member))
                    stamp(member, &member);
    }

    SmallPtrSet<DIArgList *, 8> lists;
};

} // namespace temper
