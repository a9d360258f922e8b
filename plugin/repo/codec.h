/* The encoding of functions, which serves both for keys and for stored results.
 *
 * A Writer first describes a function and all that it can see; the hash of that is its key. On the
 * way it numbers every type, attribute set, constant, global, metadata node and line that it meets.
 * It then writes the result of compiling the function, in which those things are just numbers, and
 * only what is new is spelled out. A later compile with the same key has built tables of the same
 * shape from its own module, so a Reader binds the result to that module's things. This is how a
 * result outlives moved lines, renumbered strings and a move to another source file.
 *
 * Every reference is a number: NOTHING, NEW followed by a definition, or FIRST_KNOWN plus a place
 * in a table. */
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>

extern "C" {
#include "base/bytes.h"
#include "plugin/repo/session.h"
}

namespace llvm
{
class MachineFunction;
}

namespace temper
{

using namespace llvm;

enum Reference : uint8_t { NOTHING, NEW, FIRST_KNOWN };
enum AttributeForm : uint8_t { PLAIN, WITH_NUMBER, WITH_TYPE, WITH_TEXT, WITH_RANGE, WITH_RANGES };

struct Tables {
    std::vector<Type *> types;
    std::vector<AttributeSet> sets;
    std::vector<AttributeList> lists;
    std::vector<Constant *> constants;
    std::vector<Metadata *> nodes;
    std::vector<unsigned> lines;
    /* The atom groups of clang's "key instructions", in rising order. Passes draw new ones from a
     * counter in the context, so those are stored as offsets from `first_new_atom`. */
    std::vector<uint64_t> atoms;
    uint64_t first_new_atom = 0;
};

class Writer
{
  public:
    Writer() = default;
    Writer(const Writer &) = delete;
    ~Writer()
    {
        buffer_free(&out);
    }

    /* Forgets everything, and starts a key. */
    void start_key();
    struct key finish_key(struct key parent);
    /* Keeps the tables, and starts the bytes again. */
    void start_result();

    void number(uint64_t value)
    {
        buffer_add_uleb(&out, value);
    }
    void signed_number(int64_t value)
    {
        number(uint64_t(value) << 1 ^ uint64_t(value >> 63));
    }
    void text(StringRef bytes);
    void integer(const APInt &value);
    void type(Type *type);
    void attributes(AttributeList list);
    void constant(const Constant *value);
    void metadata(const Metadata *node);
    void attachments(ArrayRef<std::pair<unsigned, MDNode *>> list, LLVMContext &context);

    /* For keys: what a pass can learn about a global without reading a function's body. */
    void describe(const GlobalValue &global);
    /* For keys: a node whose content cannot affect code, and is likely to change. */
    void opaque(const MDNode *node);
    /* For results: gives the next number to a global that the Reader makes by itself. */
    void adopt(GlobalValue *global);

    /* Marks the key or the result as unusable. Writing may go on. */
    void refuse(enum counter reason)
    {
        if (!refusal)
            refusal = reason;
    }

    struct buffer out = {};
    Tables tables;
    bool for_key = true;
    enum counter refusal = COUNTER_NONE;
    size_t constant_limit = SIZE_MAX;        /* past it, aggregates are refused */
    std::vector<GlobalValue *> globals;      /* met by the key */
    std::vector<ConstantExpr *> expressions; /* met by the key */
    std::vector<Function *> strangers;       /* declarations that only the result uses */

  private:
    /* Writes a reference, and returns whether a definition must follow. */
    template <class T> bool is_new(const void *identity, std::vector<T> &table, T item);
    void attribute(Attribute attribute);
    void attribute_set(AttributeSet set);
    void global(GlobalValue *value);
    void expression(ConstantExpr *value);
    void tuple(const MDTuple *node);
    void location(const DILocation *node);
    void debug_node(const MDNode *node);
    void line(unsigned value);
    void atom(uint64_t group);
    std::optional<struct key> digest(const Metadata *node);

    DenseMap<const void *, unsigned> places;
    DenseMap<uint64_t, unsigned> line_places;
    SmallPtrSet<const MDTuple *, 8> open_tuples;
    DenseMap<const Metadata *, std::optional<struct key>> digests; /* kept from key to key */
};

/* Trusts its bytes: they passed a checksum, under a key that covers this plugin's build. */
class Reader
{
  public:
    Reader(Module &in, Tables &known, const struct entry &entry);

    uint64_t number()
    {
        return *cursor.at < 0x80 ? *cursor.at++ : cursor_uleb(&cursor);
    }
    int64_t signed_number()
    {
        uint64_t value = number();
        return int64_t(value >> 1) ^ -int64_t(value & 1);
    }
    StringRef bytes(size_t size);
    StringRef text();
    APInt integer();
    Type *type();
    AttributeList attributes();
    Constant *constant();
    Metadata *metadata();
    template <class T> T *node()
    {
        return static_cast<T *>(metadata());
    }
    /* Calls attach(kind, node) for each. */
    void attachments(function_ref<void(unsigned, MDNode *)> attach);
    /* By name; declared if the module lacks it. */
    Function *function();

    Module &module;
    LLVMContext &context;
    Tables &tables;

  private:
    template <class T, class Define> T item(std::vector<T> &table, Define define);
    Type *new_type();
    Attribute attribute();
    ConstantRange range();
    AttributeSet attribute_set();
    Constant *new_constant();
    Constant *expression(Type *result);
    Metadata *new_metadata(size_t place);
    Metadata *tuple(size_t place);
    Metadata *location();

    struct cursor cursor;
};

/* A function's blocks. Writing also settles the order of use lists, as reading would leave it. */
void write_body(Writer &writer, Function &function);
void delete_body(Function &function);
/* Into a function without blocks. */
void read_body(Reader &reader, Function &function);

/* Machine code that is ready for LLVM's AsmPrinter. */
void write_machine_code(Writer &writer, MachineFunction &code);
/* Into a new, empty machine function. */
void read_machine_code(Reader &reader, MachineFunction &code);

} // namespace temper
