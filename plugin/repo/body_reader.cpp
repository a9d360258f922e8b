#include "plugin/repo/body.h"

namespace temper
{
namespace
{

class BodyReader
{
  public:
    BodyReader(Reader &from, Function &to) : in(from), function(to), context(to.getContext())
    {
    }

    void read()
    {
        for (Argument &argument : function.args())
            locals.push_back(&argument);
        for (size_t left = in.number(); left; left--)
            locals.push_back(BasicBlock::Create(context, "", &function));
        size_t first_instruction = locals.size();
        for (BasicBlock &block : function)
            for (size_t left = in.number(); left; left--)
                instruction(block);
        records(first_instruction);
        use_orders();
        for (const DebugUses::Stamp &stamp : debug_uses.stamps)
            stamp.number() = stamp.target->NextIndex + in.number();
        for (const DebugUses::Stamp &stamp : debug_uses.stamps)
            stamp.target->NextIndex++;
    }

  private:
    Value *inline_asm()
    {
        auto *type = cast<FunctionType>(in.type());
        StringRef code = in.text(), constraints = in.text();
        uint64_t flags = in.number();
        return InlineAsm::get(type, code, constraints, flags & 1, flags & 2,
                              InlineAsm::AsmDialect(flags >> 3), flags & 4);
    }

    /* An instruction that is still to come gives a stand-in, which use_orders() replaces. */
    Value *value()
    {
        uint64_t form = in.number();
        if (form == A_CONSTANT)
            return in.constant();
        if (form == AN_ASM)
            return inline_asm();
        if (form == SOME_METADATA)
            return MetadataAsValue::get(context, in.metadata());
        if (form - FIRST_LOCAL < locals.size())
            return locals[form - FIRST_LOCAL];
        forward.emplace_back(uses.size() + operands.size(), form - FIRST_LOCAL);
        return PoisonValue::get(in.type());
    }

    template <class T> SmallVector<T, 16> numbers()
    {
        SmallVector<T, 16> list(in.number());
        for (T &each : list)
            each = in.signed_number();
        return list;
    }

    BasicBlock *block_operand(size_t index) const
    {
        return cast<BasicBlock>(operands[index]);
    }

    Instruction *call(bool invoke)
    {
        auto *type = cast<FunctionType>(in.type());
        AttributeList attributes = in.attributes();
        size_t count = operands.size(), arguments = count - (invoke ? 3 : 1);
        SmallVector<OperandBundleDef, 1> bundles;
        for (size_t left = in.number(); left; left--) {
            StringRef tag = in.text();
            size_t begin = in.number(), end = in.number();
            bundles.emplace_back(tag.str(), ArrayRef(operands).slice(begin, end - begin));
            arguments = std::min(arguments, begin);
        }
        ArrayRef<Value *> passed = ArrayRef(operands).take_front(arguments);
        CallBase *made;
        if (invoke)
            made = InvokeInst::Create(type, operands.back(), block_operand(count - 3),
                                      block_operand(count - 2), passed, bundles);
        else
            made = CallInst::Create(type, operands.back(), passed, bundles);
        made->setAttributes(attributes);
        return made;
    }

    Instruction *phi(Type *type)
    {
        PHINode *made = PHINode::Create(type, operands.size());
        for (Value *incoming : operands)
            made->addIncoming(incoming,
                              cast<BasicBlock>(locals[function.arg_size() + in.number()]));
        return made;
    }

    Instruction *choice()
    {
        SwitchInst *made = SwitchInst::Create(operands[0], block_operand(1), operands.size() - 2);
        for (size_t i = 2; i < operands.size(); i++)
            made->addCase(cast<ConstantInt>(in.constant()), block_operand(i));
        return made;
    }

    Instruction *landing_pad(Type *type)
    {
        LandingPadInst *made = LandingPadInst::Create(type, operands.size());
        for (Value *clause : operands)
            made->addClause(cast<Constant>(clause));
        return made;
    }

    /* Alignments, orderings and predicates are placeholders: the flags overwrite them. */
    Instruction *memory_access(unsigned opcode, Type *type)
    {
        uint64_t stored_scope = in.number();
        SyncScope::ID scope = stored_scope ? stored_scope - 1 : uint64_t(SyncScope::System);
        const AtomicOrdering order = AtomicOrdering::SequentiallyConsistent;
        switch (opcode) {
        case Instruction::Load:
            return new LoadInst(type, operands[0], "", false, Align(), order, scope);
        case Instruction::Store:
            return new StoreInst(operands[0], operands[1], false, Align(), order, scope);
        case Instruction::Fence:
            return new FenceInst(context, order, scope);
        case Instruction::AtomicRMW:
            return new AtomicRMWInst(AtomicRMWInst::Xchg, operands[0], operands[1], Align(), order,
                                     scope);
        default:
            return new AtomicCmpXchgInst(operands[0], operands[1], operands[2], Align(), order,
                                         order, scope);
        }
    }

    Instruction *create(unsigned opcode, Type *type)
    {
        ArrayRef<Value *> of = operands;
        switch (opcode) {
        case Instruction::Load:
        case Instruction::Store:
        case Instruction::Fence:
        case Instruction::AtomicRMW:
        case Instruction::AtomicCmpXchg:
            return memory_access(opcode, type);
        case Instruction::Call:
        case Instruction::Invoke:
            return call(opcode == Instruction::Invoke);
        case Instruction::GetElementPtr:
            return GetElementPtrInst::Create(in.type(), of[0], of.drop_front());
        case Instruction::Alloca:
            return new AllocaInst(in.type(), type->getPointerAddressSpace(), of[0], Align());
        case Instruction::PHI:
            return phi(type);
        case Instruction::Br:
            return of.size() == 1 ? BranchInst::Create(block_operand(0))
                                  : BranchInst::Create(block_operand(2), block_operand(1), of[0]);
        case Instruction::Switch:
            return choice();
        case Instruction::Ret:
            return ReturnInst::Create(context, of.empty() ? nullptr : of[0]);
        case Instruction::Resume:
            return ResumeInst::Create(of[0]);
        case Instruction::Unreachable:
            return new UnreachableInst(context);
        case Instruction::LandingPad:
            return landing_pad(type);
        case Instruction::ICmp:
            return new ICmpInst(CmpInst::ICMP_EQ, of[0], of[1]);
        case Instruction::FCmp:
            return new FCmpInst(CmpInst::FCMP_OEQ, of[0], of[1]);
        case Instruction::Select:
            return SelectInst::Create(of[0], of[1], of[2]);
        case Instruction::FNeg:
            return UnaryOperator::CreateFNeg(of[0]);
        case Instruction::Freeze:
            return new FreezeInst(of[0]);
        case Instruction::VAArg:
            return new VAArgInst(of[0], type);
        case Instruction::ExtractElement:
            return ExtractElementInst::Create(of[0], of[1]);
        case Instruction::InsertElement:
            return InsertElementInst::Create(of[0], of[1], of[2]);
        case Instruction::ShuffleVector:
            return new ShuffleVectorInst(of[0], of[1], numbers<int>());
        case Instruction::ExtractValue:
            return ExtractValueInst::Create(of[0], numbers<unsigned>());
        case Instruction::InsertValue:
            return InsertValueInst::Create(of[0], of[1], numbers<unsigned>());
        default:
            if (Instruction::isCast(opcode))
                return CastInst::Create(Instruction::CastOps(opcode), of[0], type);
            return BinaryOperator::Create(Instruction::BinaryOps(opcode), of[0], of[1]);
        }
    }

    void instruction(BasicBlock &block)
    {
        unsigned opcode = in.number(), flags = in.number();
        Type *type = in.type();
        operands.clear();
        for (size_t left = in.number(); left; left--)
            operands.push_back(value());
        Instruction *made = create(opcode, type);
        made->Value::setValueSubclassData(flags >> 7);
        made->SubclassOptionalData = flags & 0x7f;
        made->insertInto(&block, block.end());
        made->setDebugLoc(in.node<DILocation>());
        in.attachments([&](unsigned kind, MDNode *node) { made->setMetadata(kind, node); });
        for (Use &use : made->operands())
            uses.push_back(&use);
        locals.push_back(made);
    }

    Metadata *debug_value()
    {
        uint64_t form = in.number();
        if (form == ONE_VALUE)
            return ValueAsMetadata::get(value());
        if (form == OTHER_NODE)
            return in.metadata();
        SmallVector<ValueAsMetadata *, 4> members(in.number());
        for (ValueAsMetadata *&member : members)
            member = ValueAsMetadata::get(value());
        return DIArgList::get(context, members);
    }

    DbgRecord *record()
    {
        uint64_t form = in.number();
        auto *place = in.node<DILocation>();
        if (form == LABEL_RECORD)
            return new DbgLabelRecord(in.node<DILabel>(), DebugLoc(place));
        auto type = DbgVariableRecord::LocationType(form - 1);
        auto *variable = in.node<DILocalVariable>();
        auto *formula = in.node<DIExpression>();
        Metadata *location = debug_value();
        DbgVariableRecord *made;
        if (type == DbgVariableRecord::LocationType::Assign) {
            auto *id = in.node<DIAssignID>();
            auto *address_formula = in.node<DIExpression>();
            made = new DbgVariableRecord(location, variable, formula, id, debug_value(),
                                         address_formula, place);
        } else {
            made = new DbgVariableRecord(location, variable, formula, place, type);
        }
        debug_uses.add(*made);
        return made;
    }

    void records(size_t local)
    {
        while (uint64_t step = in.number()) {
            auto *owner = cast<Instruction>(locals[local += step - 1]);
            owner->getParent()->createMarker(owner)->insertDbgRecord(record(), false);
        }
    }

    void use_orders()
    {
        for (auto [use, local] : forward)
            uses[use]->set(locals[local]);
        for (Use *use : uses)
            touch(*use);
        SmallVector<Use *, 32> order;
        while (size_t count = in.number()) {
            order.resize(count);
            for (Use *&use : order)
                use = uses[in.number()];
            for (Use *use : reverse(order))
                touch(*use);
        }
    }

    Reader &in;
    Function &function;
    LLVMContext &context;
    SmallVector<Value *, 128> locals;
    SmallVector<Value *, 8> operands; /* of the instruction being read */
    SmallVector<Use *, 256> uses;
    SmallVector<std::pair<unsigned, unsigned>, 16> forward; /* a use, and the local that it means */
    DebugUses debug_uses;
};

} // namespace

void delete_body(Function &function)
{
    for (BasicBlock &block : function) {
        for (Instruction &instruction : block) {
            instruction.dropDbgRecords();
            instruction.dropAllReferences();
        }
    }
    while (!function.empty())
        function.begin()->eraseFromParent();
}

void read_body(Reader &reader, Function &function)
{
    BodyReader(reader, function).read();
    function.renumberBlocks();
}

} // namespace temper
