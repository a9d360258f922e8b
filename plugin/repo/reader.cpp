/* Reading what writer.cpp writes for a result. */
#include "plugin/repo/codec.h"

namespace temper
{

Reader::Reader(Module &in, Tables &known, const struct entry &entry)
    : module(in), context(in.getContext()), tables(known)
{
    const auto *start = static_cast<const uint8_t *>(entry.bytes);
    cursor = {start, start + entry.size, false};
}

template <class T, class Define> T Reader::item(std::vector<T> &table, Define define)
{
    uint64_t reference = number();
    if (reference != NEW)
        return reference == NOTHING ? T() : table[reference - FIRST_KNOWN];
    size_t place = table.size();
    table.emplace_back();
    T defined = define(place);
    return table[place] = defined;
}

StringRef Reader::bytes(size_t size)
{
    return {reinterpret_cast<const char *>(cursor_take(&cursor, size, 1)), size};
}

StringRef Reader::text()
{
    return bytes(number());
}

APInt Reader::integer()
{
    unsigned bits = number();
    SmallVector<uint64_t, 2> words(APInt::getNumWords(bits));
    for (uint64_t &word : words)
        word = number();
    return {bits, words};
}

Type *Reader::new_type()
{
    auto id = Type::TypeID(number());
    uint64_t detail = number();
    SmallVector<Type *> parts(number());
    for (Type *&part : parts)
        part = type();
    switch (id) {
    case Type::IntegerTyID:
        return IntegerType::get(context, detail);
    case Type::PointerTyID:
        return PointerType::get(context, detail);
    case Type::ArrayTyID:
        return ArrayType::get(parts[0], detail);
    case Type::FixedVectorTyID:
        return FixedVectorType::get(parts[0], detail);
    case Type::FunctionTyID:
        return FunctionType::get(parts[0], ArrayRef(parts).drop_front(), detail);
    case Type::StructTyID:
        return StructType::get(context, parts, detail);
    default:
        return Type::getPrimitiveType(context, id);
    }
}

Type *Reader::type()
{
    return item(tables.types, [&](size_t) { return new_type(); });
}

ConstantRange Reader::range()
{
    APInt lower = integer();
    return {lower, integer()};
}

Attribute Reader::attribute()
{
    uint64_t form = number();
    if (form == WITH_TEXT) {
        StringRef name = text();
        return Attribute::get(context, name, text());
    }
    auto kind = Attribute::AttrKind(number());
    if (form == PLAIN)
        return Attribute::get(context, kind);
    if (form == WITH_NUMBER)
        return Attribute::get(context, kind, number());
    if (form == WITH_TYPE)
        return Attribute::get(context, kind, type());
    if (form == WITH_RANGE)
        return Attribute::get(context, kind, range());
    SmallVector<ConstantRange, 2> ranges;
    for (size_t left = number(); left; left--)
        ranges.push_back(range());
    return Attribute::get(context, kind, ranges);
}

AttributeSet Reader::attribute_set()
{
    return item(tables.sets, [&](size_t) {
        SmallVector<Attribute, 16> members(number());
        for (Attribute &member : members)
            member = attribute();
        return AttributeSet::get(context, members);
    });
}

AttributeList Reader::attributes()
{
    return item(tables.lists, [&](size_t) {
        SmallVector<AttributeSet, 8> sets(number());
        for (AttributeSet &set : sets)
            set = attribute_set();
        sets.resize(std::max<size_t>(sets.size(), 2));
        return AttributeList::get(context, sets[0], sets[1], ArrayRef(sets).drop_front(2));
    });
}

Function *Reader::function()
{
    StringRef name = text();
    return cast<Function>(module.getOrInsertFunction(name, cast<FunctionType>(type())).getCallee());
}

Constant *Reader::expression(Type *result)
{
    unsigned opcode = number(), flags = number();
    Type *source = opcode == Instruction::GetElementPtr ? type() : nullptr;
    std::optional<ConstantRange> bounds;
    if (source && number())
        bounds = range();
    SmallVector<Constant *, 4> parts(number());
    for (Constant *&part : parts)
        part = constant();
    if (source)
        return ConstantExpr::getGetElementPtr(source, parts[0], ArrayRef(parts).drop_front(),
                                              GEPNoWrapFlags::fromRaw(flags), bounds);
    if (Instruction::isCast(opcode))
        return ConstantExpr::getCast(opcode, parts[0], result);
    return ConstantExpr::get(opcode, parts[0], parts[1], flags);
}

Constant *Reader::new_constant()
{
    uint64_t id = number();
    if (id == Value::FunctionVal)
        return function();
    Type *of = type();
    switch (id) {
    case Value::ConstantIntVal:
        return ConstantInt::get(of, integer());
    case Value::ConstantFPVal:
        return ConstantFP::get(of, APFloat(of->getScalarType()->getFltSemantics(), integer()));
    case Value::ConstantDataArrayVal:
        return ConstantDataArray::getRaw(text(), of->getArrayNumElements(),
                                         of->getArrayElementType());
    case Value::ConstantDataVectorVal:
        return ConstantDataVector::getRaw(text(), cast<FixedVectorType>(of)->getNumElements(),
                                          of->getScalarType());
    case Value::UndefValueVal:
        return UndefValue::get(of);
    case Value::PoisonValueVal:
        return PoisonValue::get(of);
    case Value::ConstantExprVal:
        return expression(of);
    case Value::ConstantArrayVal:
    case Value::ConstantStructVal:
    case Value::ConstantVectorVal:
        break;
    default:
        return Constant::getNullValue(of);
    }
    SmallVector<Constant *, 16> parts(number());
    for (Constant *&part : parts)
        part = constant();
    if (id == Value::ConstantArrayVal)
        return ConstantArray::get(cast<ArrayType>(of), parts);
    if (id == Value::ConstantStructVal)
        return ConstantStruct::get(cast<StructType>(of), parts);
    return ConstantVector::get(parts);
}

Constant *Reader::constant()
{
    return item(tables.constants, [&](size_t) { return new_constant(); });
}

Metadata *Reader::tuple(size_t place)
{
    bool distinct = number();
    SmallVector<Metadata *, 8> operands(number());
    if (!distinct) {
        for (Metadata *&operand : operands)
            operand = metadata();
        return MDTuple::get(context, operands);
    }
    /* Made first, because loops and alias scopes refer to themselves. */
    MDTuple *made = MDTuple::getDistinct(context, operands);
    tables.nodes[place] = made;
    for (unsigned i = 0; i < operands.size(); i++)
        made->replaceOperandWith(i, metadata());
    return made;
}

Metadata *Reader::location()
{
    uint64_t flags = number(), line = number(), column = number(), group = number();
    Metadata *scope = metadata(), *caller = metadata();
    if (line)
        line = tables.lines[line - 1];
    if (group > tables.atoms.size())
        group = tables.first_new_atom + (group - 1 - tables.atoms.size());
    else if (group)
        group = tables.atoms[group - 1];
    if (flags & 1)
        return DILocation::getDistinct(context, line, column, scope, caller, flags & 2, group,
                                       flags >> 2);
    return DILocation::get(context, line, column, scope, caller, flags & 2, group, flags >> 2);
}

Metadata *Reader::new_metadata(size_t place)
{
    switch (number()) {
    case Metadata::ConstantAsMetadataKind:
        return ConstantAsMetadata::get(constant());
    case Metadata::DILocationKind:
        return location();
    case Metadata::MDTupleKind:
        return tuple(place);
    case Metadata::MDStringKind:
        return MDString::get(context, text());
    case Metadata::DIExpressionKind: {
        SmallVector<uint64_t, 8> elements(number());
        for (uint64_t &element : elements)
            element = number();
        return DIExpression::get(context, elements);
    }
    case Metadata::DILexicalBlockFileKind: {
        unsigned distinct = number(), discriminator = number();
        Metadata *scope = metadata(), *file = metadata();
        return distinct ? DILexicalBlockFile::getDistinct(context, scope, file, discriminator)
                        : DILexicalBlockFile::get(context, scope, file, discriminator);
    }
    default:
        return DIAssignID::getDistinct(context);
    }
}

Metadata *Reader::metadata()
{
    return item(tables.nodes, [&](size_t place) { return new_metadata(place); });
}

void Reader::attachments(function_ref<void(unsigned, MDNode *)> attach)
{
    for (size_t left = number(); left; left--) {
        unsigned kind = number();
        kind = kind ? kind - 1 : context.getMDKindID(text());
        attach(kind, node<MDNode>());
    }
}

} // namespace temper
