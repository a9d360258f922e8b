#include "plugin/repo/body.h"

#include <llvm/ADT/MapVector.h>

namespace temper
{
namespace
{

/* How many of other functions' uses of a global to pass over in search of this one's. */
enum : uint16_t { FOREIGN_USES = 1024 };

class BodyWriter
{
  public:
    BodyWriter(Writer &to, Function &from) : out(to), function(from)
    {
    }

    void write()
    {
        count();
        out.number(function.size());
        for (BasicBlock &block : function) {
            unsigned number = block.getNumber();
            out.number(block_starts[number + 1] - block_starts[number]);
            for (Instruction &each : block)
                instruction(each);
        }
        records();
        use_orders();
        debug_use_order();
    }

  private:
    void count()
    {
        function.renumberBlocks();
        for (BasicBlock &block : function) {
            if (block.hasAddressTaken())
                out.refuse(REASON_LABEL_ADDRESS);
            block.renumberInstructions();
            block_starts.push_back(first_uses.size());
            for (Instruction &each : block) {
                first_uses.push_back(uses.size());
                for (Use &use : each.operands())
                    uses.push_back(&use);
            }
        }
        block_starts.push_back(first_uses.size());
        first_instruction = function.arg_size() + block_starts.size() - 1;
    }

    unsigned position(const Instruction &instruction) const
    {
        return block_starts[instruction.getParent()->getNumber()] + instruction.Order;
    }

    bool is_here(const Value *value) const
    {
        const auto *instruction = dyn_cast<Instruction>(value);
        return instruction && instruction->getParent() && instruction->getFunction() == &function;
    }

    void value(Value *used)
    {
        if (is_here(used)) {
            unsigned place = position(*cast<Instruction>(used));
            out.number(FIRST_LOCAL + first_instruction + place);
            if (place >= written)
                out.type(used->getType());
        } else if (auto *constant = dyn_cast<Constant>(used)) {
            out.number(A_CONSTANT);
            out.constant(constant);
        } else if (auto *block = dyn_cast<BasicBlock>(used)) {
            out.number(FIRST_LOCAL + function.arg_size() + block->getNumber());
        } else if (auto *argument = dyn_cast<Argument>(used)) {
            out.number(FIRST_LOCAL + argument->getArgNo());
        } else if (auto *wrapper = dyn_cast<MetadataAsValue>(used)) {
            out.number(SOME_METADATA);
            out.metadata(wrapper->getMetadata());
        } else if (auto *code = dyn_cast<InlineAsm>(used)) {
            out.number(AN_ASM);
            out.type(code->getFunctionType());
            out.text(code->getAsmString());
            out.text(code->getConstraintString());
            out.number(code->hasSideEffects() | code->isAlignStack() << 1 | code->canThrow() << 2 |
                       code->getDialect() << 3);
        } else {
            out.refuse(REASON_UNUSUAL_IR);
        }
    }

    template <class T> void numbers(ArrayRef<T> list)
    {
        out.number(list.size());
        for (T each : list)
            out.signed_number(each);
    }

    void call(CallBase &call)
    {
        out.type(call.getFunctionType());
        out.attributes(call.getAttributes());
        out.number(call.getNumOperandBundles());
        for (const CallBase::BundleOpInfo &bundle : call.bundle_op_infos()) {
            out.text(bundle.Tag->getKey());
            out.number(bundle.Begin);
            out.number(bundle.End);
        }
    }

    /* What an instruction holds beside its operands and its two words of flags. */
    void details(Instruction &of)
    {
        if (std::optional<SyncScope::ID> scope = getAtomicSyncScopeID(&of)) {
            if (*scope > SyncScope::System)
                out.refuse(REASON_UNUSUAL_IR);
            out.number(1 + *scope);
        } else if (isa<LoadInst, StoreInst>(of)) {
            out.number(0);
        }
        switch (of.getOpcode()) {
        case Instruction::Call:
        case Instruction::Invoke:
            return call(cast<CallBase>(of));
        case Instruction::GetElementPtr:
            return out.type(cast<GetElementPtrInst>(of).getSourceElementType());
        case Instruction::Alloca:
            return out.type(cast<AllocaInst>(of).getAllocatedType());
        case Instruction::PHI:
            for (BasicBlock *block : cast<PHINode>(of).blocks())
                out.number(block->getNumber());
            return;
        case Instruction::Switch:
            for (auto &choice : cast<SwitchInst>(of).cases())
                out.constant(choice.getCaseValue());
            return;
        case Instruction::ShuffleVector:
            return numbers(cast<ShuffleVectorInst>(of).getShuffleMask());
        case Instruction::ExtractValue:
            return numbers(cast<ExtractValueInst>(of).getIndices());
        case Instruction::InsertValue:
            return numbers(cast<InsertValueInst>(of).getIndices());
        case Instruction::IndirectBr:
        case Instruction::CallBr:
            return out.refuse(REASON_LABEL_ADDRESS);
        case Instruction::CatchPad:
        case Instruction::CatchRet:
        case Instruction::CatchSwitch:
        case Instruction::CleanupPad:
        case Instruction::CleanupRet:
            return out.refuse(REASON_UNUSUAL_IR);
        default:
            return;
        }
    }

    void instruction(Instruction &each)
    {
        out.number(each.getOpcode());
        out.number(each.Value::getSubclassDataFromValue() << 7 | each.getRawSubclassOptionalData());
        out.type(each.getType());
        out.number(each.getNumOperands());
        for (Value *operand : each.operands())
            value(operand);
        details(each);
        out.metadata(each.getDebugLoc().getAsMDNode());
        attached.clear();
        each.getAllMetadataOtherThanDebugLoc(attached);
        out.attachments(attached, each.getContext());
        written++;
    }

    void debug_value(Metadata *node)
    {
        if (auto *one = dyn_cast_or_null<ValueAsMetadata>(node)) {
            out.number(ONE_VALUE);
            value(one->getValue());
        } else if (auto *list = dyn_cast_or_null<DIArgList>(node)) {
            out.number(VALUE_LIST);
            out.number(list->getArgs().size());
            for (ValueAsMetadata *member : list->getArgs())
                value(member->getValue());
        } else {
            out.number(OTHER_NODE);
            out.metadata(node);
        }
    }

    void record(DbgRecord &each)
    {
        auto *variable = dyn_cast<DbgVariableRecord>(&each);
        out.number(variable ? 1 + unsigned(variable->getType()) : unsigned(LABEL_RECORD));
        out.metadata(each.getDebugLoc().getAsMDNode());
        if (!variable)
            return out.metadata(cast<DbgLabelRecord>(each).getRawLabel());
        out.metadata(variable->getRawVariable());
        out.metadata(variable->getRawExpression());
        debug_value(variable->getRawLocation());
        if (variable->isDbgAssign()) {
            out.metadata(variable->getRawAssignID());
            out.metadata(variable->getRawAddressExpression());
            debug_value(variable->getRawAddress());
        }
        debug_uses.add(*variable);
    }

    /* Each comes after 1 plus the distance from the instruction of the one before. */
    void records()
    {
        unsigned distance = 0;
        for (BasicBlock &block : function) {
            for (Instruction &owner : block) {
                if (owner.DebugMarker) {
                    for (DbgRecord &each : owner.getDbgRecordRange()) {
                        out.number(1 + std::exchange(distance, 0));
                        record(each);
                    }
                }
                distance++;
            }
        }
        out.number(0);
    }

    /* Adds the order of this function's uses of a value to `orders`, unless it is the natural
     * one, the last use first. `own` is how many there are, or 0 if they all are. */
    void note_order(Value &used, unsigned own)
    {
        if (used.use_empty() || used.hasOneUse())
            return;
        size_t start = orders.size(), foreign = 0;
        orders.push_back(0);
        for (Use &use : used.uses()) {
            if (is_here(use.getUser())) {
                unsigned first = first_uses[position(*cast<Instruction>(use.getUser()))];
                orders.push_back(first + use.getOperandNo());
                if (++orders[start] == own)
                    break;
            } else if (++foreign > FOREIGN_USES) {
                break;
            }
        }
        if (orders[start] < own || std::is_sorted(orders.rbegin(), orders.rend() - start - 1))
            orders.resize(start);
    }

    /* The uses of a global end up at the head of its list, whether the body was read or compiled,
     * and in the order that is written. So an order too costly to find is replaced, not missed. */
    void shared_use_orders()
    {
        SmallMapVector<Value *, unsigned, 16> shared;
        for (Use *use : uses)
            if (isa<Constant>(use->get()) && use->get()->hasUseList())
                shared[use->get()]++;
        for (auto [used, own] : shared)
            if (own > 1 && !(isa<Function>(used) && cast<Function>(used)->isIntrinsic()))
                note_order(*used, own);
        for (Use *use : uses)
            if (isa<Constant>(use->get()) && use->get()->hasUseList())
                touch(*use);
        for (size_t start = 0; start < orders.size(); start += 1 + orders[start])
            for (size_t i = orders[start]; i > 0; i--)
                touch(*uses[orders[start + i]]);
    }

    void use_orders()
    {
        shared_use_orders();
        for (Argument &argument : function.args())
            note_order(argument, 0);
        for (BasicBlock &block : function) {
            note_order(block, 0);
            for (Instruction &each : block)
                note_order(each, 0);
        }
        for (unsigned number : orders)
            out.number(number);
        out.number(0);
    }

    /* The rank of each stamp among those of the same target. */
    void debug_use_order()
    {
        std::vector<std::tuple<void *, uint64_t, unsigned>> sorted;
        sorted.reserve(debug_uses.stamps.size());
        for (auto [i, stamp] : enumerate(debug_uses.stamps))
            if (stamp.target->getNumUses() > 1)
                sorted.emplace_back(stamp.target, stamp.number(), i);
        llvm::sort(sorted);
        std::vector<unsigned> ranks(debug_uses.stamps.size());
        for (size_t i = 1; i < sorted.size(); i++)
            if (std::get<0>(sorted[i]) == std::get<0>(sorted[i - 1]))
                ranks[std::get<2>(sorted[i])] = ranks[std::get<2>(sorted[i - 1])] + 1;
        for (unsigned rank : ranks)
            out.number(rank);
    }

    Writer &out;
    Function &function;
    SmallVector<unsigned, 32> block_starts; /* the position of each block's first instruction */
    SmallVector<unsigned, 128> first_uses;  /* the number of each instruction's first operand */
    SmallVector<Use *, 256> uses;
    SmallVector<unsigned, 64> orders; /* a count, that many uses from the head on, and so on */
    SmallVector<std::pair<unsigned, MDNode *>> attached;
    DebugUses debug_uses;
    unsigned first_instruction = 0, written = 0;
};

} // namespace

void write_body(Writer &writer, Function &function)
{
    BodyWriter(writer, function).write();
}

} // namespace temper
