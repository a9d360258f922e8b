/* Writing what functions refer to: types, attributes, constants, globals and metadata. */
#include "plugin/repo/codec.h"

#include <llvm/IR/Operator.h>

namespace temper
{

void Writer::start_key()
{
    out.size = 0;
    for_key = true;
    refusal = COUNTER_NONE;
    tables.types.clear();
    tables.sets.clear();
    tables.lists.clear();
    tables.constants.clear();
    tables.nodes.clear();
    tables.lines.clear();
    tables.atoms.clear();
    globals.clear();
    expressions.clear();
    strangers.clear();
    places.clear();
    line_places.clear();
}

struct key Writer::finish_key(struct key parent)
{
    /* Passes compare atom groups, so their order matters and their values do not. */
    std::vector<uint64_t> met = tables.atoms;
    llvm::sort(tables.atoms);
    tables.atoms.erase(llvm::unique(tables.atoms), tables.atoms.end());
    for (uint64_t group : met)
        number(llvm::lower_bound(tables.atoms, group) - tables.atoms.begin());
    return key_derive(parent, out.bytes, out.size);
}

void Writer::start_result()
{
    out.size = 0;
    for_key = false;
    /* An expression may have been destroyed since, and its address given to another. */
    for (ConstantExpr *value : expressions)
        places.erase(value);
}

template <class T> bool Writer::is_new(const void *identity, std::vector<T> &table, T item)
{
    if (!identity) {
        number(NOTHING);
        return false;
    }
    auto [place, added] = places.try_emplace(identity, table.size());
    number(added ? unsigned(NEW) : FIRST_KNOWN + place->second);
    if (added)
        table.push_back(item);
    return added;
}

void Writer::text(StringRef bytes)
{
    number(bytes.size());
    if (for_key && bytes.size() > 256) {
        struct key hash = key_derive({}, bytes.data(), bytes.size());
        buffer_add(&out, &hash, sizeof hash);
    } else {
        buffer_add(&out, bytes.data(), bytes.size());
    }
}

void Writer::integer(const APInt &value)
{
    number(value.getBitWidth());
    for (unsigned i = 0; i < value.getNumWords(); i++)
        number(value.getRawData()[i]);
}

void Writer::type(Type *type)
{
    if (!is_new(type, tables.types, type))
        return;
    number(type->getTypeID());
    if (type->isIntegerTy()) {
        number(type->getIntegerBitWidth());
    } else if (type->isPointerTy()) {
        number(type->getPointerAddressSpace());
    } else if (auto *array = dyn_cast<ArrayType>(type)) {
        number(array->getNumElements());
    } else if (auto *vector = dyn_cast<FixedVectorType>(type)) {
        number(vector->getNumElements());
    } else if (auto *signature = dyn_cast<FunctionType>(type)) {
        number(signature->isVarArg());
    } else if (auto *record = dyn_cast<StructType>(type)) {
        number(record->isPacked() | record->isOpaque() << 1 | !record->isLiteral() << 2);
        if (!for_key && !record->isLiteral())
            refuse(REASON_UNUSUAL_IR);
    } else {
        number(0);
        if (type->isTargetExtTy() || type->isVectorTy())
            refuse(REASON_UNUSUAL_IR);
    }
    number(type->getNumContainedTypes());
    for (Type *part : type->subtypes())
        this->type(part);
}

void Writer::attribute(Attribute attribute)
{
    if (attribute.isStringAttribute()) {
        number(WITH_TEXT);
        text(attribute.getKindAsString());
        text(attribute.getValueAsString());
        return;
    }
    auto start = [&](AttributeForm form) {
        number(form);
        number(attribute.getKindAsEnum());
    };
    auto range = [&](const ConstantRange &bounds) {
        integer(bounds.getLower());
        integer(bounds.getUpper());
    };
    if (attribute.isEnumAttribute()) {
        start(PLAIN);
    } else if (attribute.isIntAttribute()) {
        start(WITH_NUMBER);
        number(attribute.getValueAsInt());
    } else if (attribute.isTypeAttribute()) {
        start(WITH_TYPE);
        type(attribute.getValueAsType());
    } else if (attribute.isConstantRangeAttribute()) {
        start(WITH_RANGE);
        range(attribute.getValueAsConstantRange());
    } else {
        start(WITH_RANGES);
        number(attribute.getValueAsConstantRangeList().size());
        llvm::for_each(attribute.getValueAsConstantRangeList(), range);
    }
}

void Writer::attribute_set(AttributeSet set)
{
    if (!is_new(set.SetNode, tables.sets, set))
        return;
    number(set.getNumAttributes());
    for (Attribute each : set)
        attribute(each);
}

void Writer::attributes(AttributeList list)
{
    if (!is_new(list.getRawPointer(), tables.lists, list))
        return;
    /* In LLVM's order: the function's, the result's, then each parameter's. */
    number(list.getNumAttrSets());
    for (AttributeSet set : list)
        attribute_set(set);
}

void Writer::adopt(GlobalValue *global)
{
    places[global] = tables.constants.size();
    tables.constants.push_back(global);
}

void Writer::global(GlobalValue *value)
{
    if (for_key) {
        globals.push_back(value);
        return;
    }
    /* A pass found it by name, as it does `puts`. The key says nothing of what a body does. */
    auto *function = dyn_cast<Function>(value);
    if (!function || !function->isDeclaration())
        return refuse(REASON_UNUSUAL_IR);
    strangers.push_back(function);
    text(function->getName());
    type(function->getFunctionType());
}

void Writer::expression(ConstantExpr *value)
{
    if (for_key)
        expressions.push_back(value);
    number(value->getOpcode());
    number(value->getRawSubclassOptionalData());
    if (auto *address = dyn_cast<GEPOperator>(value)) {
        type(address->getSourceElementType());
        std::optional<ConstantRange> bounds = address->getInRange();
        number(bounds.has_value());
        if (bounds) {
            integer(bounds->getLower());
            integer(bounds->getUpper());
        }
    } else if (!value->isCast() && !Instruction::isBinaryOp(value->getOpcode())) {
        refuse(REASON_UNUSUAL_IR);
    }
}

void Writer::constant(const Constant *original)
{
    auto *value = const_cast<Constant *>(original);
    if (!is_new(value, tables.constants, value))
        return;
    number(value->getValueID());
    if (auto *named = dyn_cast<GlobalValue>(value))
        return global(named);
    type(value->getType());
    if (auto *whole = dyn_cast<ConstantInt>(value))
        return integer(whole->getValue());
    if (auto *real = dyn_cast<ConstantFP>(value))
        return integer(real->getValueAPF().bitcastToAPInt());
    if (auto *data = dyn_cast<ConstantDataSequential>(value))
        return text(data->getRawDataValues());
    if (isa<ConstantData>(value))
        return;
    if (auto *formula = dyn_cast<ConstantExpr>(value))
        expression(formula);
    else if (!isa<ConstantAggregate>(value))
        return refuse(isa<BlockAddress>(value) ? REASON_LABEL_ADDRESS : REASON_UNUSUAL_IR);
    if (tables.constants.size() + value->getNumOperands() > constant_limit)
        return refuse(REASON_LARGE_TABLES);
    number(value->getNumOperands());
    for (Value *part : value->operands())
        constant(cast<Constant>(part));
}

void Writer::describe(const GlobalValue &global)
{
    /* Private names are numbered through the file, so one new string would rename the rest. */
    text(global.hasPrivateLinkage() ? "" : global.getName());
    type(global.getType());
    type(global.getValueType());
    for (unsigned fact : std::initializer_list<unsigned>{
             global.getLinkage(), global.getVisibility(), unsigned(global.getUnnamedAddr()),
             global.getDLLStorageClass(), global.getThreadLocalMode(), global.isDSOLocal(),
             global.isDeclaration(), global.hasComdat(), global.hasSanitizerMetadata()})
        number(fact);
    if (global.hasComdat())
        number(global.getComdat()->getSelectionKind());
    const auto *object = dyn_cast<GlobalObject>(&global);
    if (!object)
        return constant(cast<GlobalAlias>(global).getAliasee());

    text(object->getSection());
    number(encode(object->getAlign()));
    SmallVector<std::pair<unsigned, MDNode *>> attached;
    object->getAllMetadata(attached);
    /* Only the inliner, which always runs, reads these of another function. */
    llvm::erase_if(attached, [](auto &pair) {
        return pair.first == LLVMContext::MD_dbg || pair.first == LLVMContext::MD_prof ||
               pair.first == LLVMContext::MD_section_prefix;
    });
    attachments(attached, global.getContext());
    if (const auto *function = dyn_cast<Function>(object)) {
        number(function->getCallingConv());
        attributes(function->getAttributes());
    } else if (const auto *variable = dyn_cast<GlobalVariable>(object)) {
        number(variable->isConstant() | variable->isExternallyInitialized() << 1);
        number(variable->getCodeModelRaw());
        attribute_set(variable->getAttributes());
        constant(variable->isConstant() && variable->hasInitializer() ? variable->getInitializer()
                                                                      : nullptr);
    }
}

/* The hash of a tree of plain tuples, strings and integers. Alias analysis describes whole structs
 * in such trees, and every function mentions them. */
std::optional<struct key> Writer::digest(const Metadata *node)
{
    if (!node)
        return key{};
    if (const auto *string = dyn_cast<MDString>(node))
        return key_derive({0, 1}, string->getString().data(), string->getLength());
    if (const auto *whole = mdconst::dyn_extract<ConstantInt>(const_cast<Metadata *>(node))) {
        if (!whole->getType()->isIntegerTy() || whole->getBitWidth() > 64)
            return std::nullopt;
        return key{whole->getBitWidth(), whole->getZExtValue()};
    }
    const auto *list = dyn_cast<MDTuple>(node);
    if (!list || !list->isUniqued())
        return std::nullopt;
    if (auto [known, added] = digests.try_emplace(node); !added)
        return known->second;
    SmallVector<struct key, 8> parts;
    for (const Metadata *operand : list->operands()) {
        std::optional<struct key> part = digest(operand);
        if (!part)
            return std::nullopt;
        parts.push_back(*part);
    }
    return digests[node] = key_derive({0, 2}, parts.data(), parts.size_in_bytes());
}

void Writer::tuple(const MDTuple *node)
{
    if (std::optional<struct key> hash = for_key ? digest(node) : std::nullopt) {
        number(2);
        return buffer_add(&out, &*hash, sizeof *hash);
    }
    number(node->isDistinct());
    number(node->getNumOperands());
    if (!node->isDistinct())
        open_tuples.insert(node);
    for (const Metadata *operand : node->operands()) {
        /* The Reader can close a cycle only at a distinct node. */
        if (!for_key && open_tuples.contains(dyn_cast_or_null<MDTuple>(operand)))
            refuse(REASON_UNUSUAL_IR);
        metadata(operand);
    }
    open_tuples.erase(node);
}

/* Passes only ask whether two lines are the same, and whether one is 0. */
void Writer::line(unsigned value)
{
    if (!value)
        return number(0);
    auto [place, added] = line_places.try_emplace(value, tables.lines.size());
    number(place->second + 1);
    if (added && !for_key)
        refuse(REASON_UNUSUAL_IR);
    else if (added)
        tables.lines.push_back(value);
}

void Writer::atom(uint64_t group)
{
    if (!group)
        return number(0);
    if (for_key) {
        tables.atoms.push_back(group);
        return number(1);
    }
    auto known = llvm::lower_bound(tables.atoms, group);
    if (known != tables.atoms.end() && *known == group)
        return number(1 + (known - tables.atoms.begin()));
    if (group < tables.first_new_atom)
        refuse(REASON_UNUSUAL_IR);
    number(1 + tables.atoms.size() + group - tables.first_new_atom);
}

void Writer::location(const DILocation *node)
{
    number(node->isDistinct() | node->isImplicitCode() << 1 | node->getAtomRank() << 2);
    line(node->getLine());
    number(node->getColumn());
    atom(node->getAtomGroup());
    metadata(node->getRawScope());
    metadata(node->getRawInlinedAt());
}

/* What passes read of scopes and variables. Names and types are left out: only the AsmPrinter
 * reads those, and it always runs. */
void Writer::debug_node(const MDNode *node)
{
    number(node->isDistinct());
    if (const auto *variable = dyn_cast<DILocalVariable>(node)) {
        std::optional<DIBasicType::Signedness> sign;
        if (variable->getRawType())
            sign = variable->getSignedness();
        std::optional<uint64_t> bits = variable->getSizeInBits();
        number(sign ? 1 + unsigned(*sign) : 0);
        number(bits ? 1 + *bits : 0);
        number(variable->getArg());
        number(variable->getFlags());
        metadata(variable->getRawScope());
    } else if (const auto *block = dyn_cast<DILexicalBlock>(node)) {
        line(block->getLine());
        number(block->getColumn());
        metadata(block->getRawScope());
        metadata(block->getRawFile());
    } else if (const auto *function = dyn_cast<DISubprogram>(node)) {
        line(function->getLine());
        line(function->getScopeLine());
        number(function->getFlags());
        number(function->getSPFlags());
        number(function->getKeyInstructionsEnabled());
        metadata(function->getRawFile());
        metadata(function->getRawUnit());
    } else if (const auto *label = dyn_cast<DILabel>(node)) {
        metadata(label->getRawScope());
    } else if (const auto *unit = dyn_cast<DICompileUnit>(node)) {
        number(unit->getEmissionKind());
        number(unit->getDebugInfoForProfiling());
    }
}

void Writer::metadata(const Metadata *node)
{
    /* Not numbered, since one dies with its constant. */
    if (const auto *wrapper = dyn_cast_or_null<ConstantAsMetadata>(node)) {
        number(NEW);
        number(Metadata::ConstantAsMetadataKind);
        tables.nodes.push_back(nullptr);
        return constant(wrapper->getValue());
    }
    if (!is_new(node, tables.nodes, const_cast<Metadata *>(node)))
        return;
    number(node->getMetadataID());
    if (const auto *place = dyn_cast<DILocation>(node)) {
        location(place);
    } else if (const auto *list = dyn_cast<MDTuple>(node)) {
        tuple(list);
    } else if (const auto *string = dyn_cast<MDString>(node)) {
        text(string->getString());
    } else if (const auto *formula = dyn_cast<DIExpression>(node)) {
        number(formula->getNumElements());
        for (uint64_t element : formula->getElements())
            number(element);
    } else if (const auto *block = dyn_cast<DILexicalBlockFile>(node)) {
        number(block->isDistinct());
        number(block->getDiscriminator());
        metadata(block->getRawScope());
        metadata(block->getRawFile());
    } else if (for_key && isa<DINode>(node)) {
        debug_node(cast<DINode>(node));
    } else if (!isa<DIAssignID>(node)) {
        refuse(REASON_UNUSUAL_IR);
    }
}

void Writer::opaque(const MDNode *node)
{
    is_new<Metadata *>(node, tables.nodes, const_cast<MDNode *>(node));
}

void Writer::attachments(ArrayRef<std::pair<unsigned, MDNode *>> list, LLVMContext &context)
{
    number(list.size());
    for (auto [kind, node] : list) {
        /* Other kinds are numbered as each compile first meets them. */
        if (kind <= LLVMContext::MD_implicit_ref) {
            number(kind + 1);
            metadata(node);
            continue;
        }
        SmallVector<StringRef, 64> names;
        context.getMDKindNames(names);
        number(0);
        text(names[kind]);
        if (for_key && names[kind] == "srcloc")
            opaque(node);
        else
            metadata(node);
    }
}

} // namespace temper
