/* A function's key, and the side effects of compiling it. docs/repository.md argues that the key
 * holds all that function passes can read, and that these are all that they change.
 *
 * A result is: the conditions under which it holds; how many atom groups were drawn; the globals
 * that were created; changes to other globals; the function's header; the caller's part. */
#include "plugin/repo/memo.h"

#include <llvm/IR/ProfileSummary.h>

namespace temper
{
namespace
{

/* What a key may spend on constants outside the function: these, and so many for each
 * instruction. Beyond it, many small functions around one large table would take quadratic time. */
enum : uint16_t { TABLE_ALLOWANCE = 4000, TABLE_ALLOWANCE_EACH = 20 };

/* LLVM's defaults, which only -mllvm could change. */
enum : uint32_t { HOT_CUTOFF = 990000, LARGE_WORKING_SET = 12500, HUGE_WORKING_SET = 15000 };

/* Passes give way to a program's own `puts` or `memcmp`, and to a variable of such a name. */
void describe_library_names(Writer &writer, Module &module, const TargetLibraryInfoImpl &library)
{
    for (GlobalValue &global : module.global_values()) {
        LibFunc which;
        auto *function = dyn_cast<Function>(&global);
        if (!library.getLibFunc(global.getName(), which) ||
            (function && function->isDeclaration() && library.getLibFunc(*function, which)))
            continue;
        writer.text(global.getName());
        writer.type(global.getValueType());
        writer.number(global.getValueID());
        writer.number(global.getLinkage());
    }
}

/* All the counts in a function that never ran are 0. Passes only compare them with the summary's
 * thresholds, so such a function's key can outlast a new profile. */
bool describe_summary_for_zero(Writer &writer, Metadata *node)
{
    std::unique_ptr<ProfileSummary> summary(ProfileSummary::getFromMD(node));
    if (!summary || summary->getKind() == ProfileSummary::PSK_Sample || summary->isPartialProfile())
        return false;
    writer.number(summary->getKind());
    for (const ProfileSummaryEntry &entry : summary->getDetailedSummary()) {
        writer.number(entry.Cutoff);
        writer.number(entry.MinCount == 0);
        if (entry.Cutoff == HOT_CUTOFF)
            writer.number((entry.NumCounts > LARGE_WORKING_SET) +
                          (entry.NumCounts > HUGE_WORKING_SET));
    }
    return true;
}

/* The loop unroller waits for the inliner if a callee has no other caller. */
bool is_used_outside(const Constant &value, const Function &function)
{
    return llvm::any_of(value.users(), [&](const User *user) {
        if (const auto *instruction = dyn_cast<Instruction>(user))
            return !instruction->getParent() || instruction->getFunction() != &function;
        const auto *constant = dyn_cast<Constant>(user);
        return !constant || isa<GlobalValue>(constant) || constant->isConstantUsed();
    });
}

void write_header(Writer &writer, Function &function)
{
    SmallVector<std::pair<unsigned, MDNode *>> attached;
    function.getAllMetadata(attached);
    writer.attributes(function.getAttributes());
    writer.attachments(attached, function.getContext());
}

void read_header(Reader &reader, Function &function)
{
    function.setAttributes(reader.attributes());
    function.clearMetadata();
    reader.attachments([&](unsigned kind, MDNode *node) { function.addMetadata(kind, *node); });
}

/* The name that a pass asked for, before LLVM added a number to make it unique. */
StringRef wanted_name(const GlobalVariable &variable, const Function &owner)
{
    StringRef name = variable.getName();
    auto [stem, number] = name.rsplit('.');
    bool renamed = !number.empty() && llvm::all_of(number, isDigit) &&
                   !name.ends_with(("." + owner.getName()).str()) &&
                   variable.getParent()->getNamedValue(stem);
    return renamed ? stem : name;
}

void write_linkage(Writer &writer, const GlobalObject &global)
{
    writer.number(global.getLinkage());
    writer.number(global.getVisibility());
    writer.number(unsigned(global.getUnnamedAddr()));
    writer.number(global.isDSOLocal());
    writer.number(encode(global.getAlign()));
    if (global.hasSection() || global.hasComdat() || global.hasMetadata() || global.isThreadLocal())
        writer.refuse(REASON_UNUSUAL_IR);
}

void read_linkage(Reader &reader, GlobalObject &global)
{
    global.setLinkage(GlobalValue::LinkageTypes(reader.number()));
    global.setVisibility(GlobalValue::VisibilityTypes(reader.number()));
    global.setUnnamedAddr(GlobalValue::UnnamedAddr(reader.number()));
    global.setDSOLocal(reader.number());
    global.setAlignment(decodeMaybeAlign(reader.number()));
}

void read_created(Reader &reader)
{
    for (size_t left = reader.number(); left; left--) {
        Function *made = reader.function();
        read_linkage(reader, *made);
        made->setCallingConv(reader.number());
        made->setAttributes(reader.attributes());
        reader.tables.constants.push_back(made);
    }
    for (size_t left = reader.number(); left; left--) {
        StringRef name = reader.text();
        Constant *value = reader.constant();
        auto *made = new GlobalVariable(reader.module, value->getType(), true,
                                        GlobalValue::PrivateLinkage, value, name);
        read_linkage(reader, *made);
        reader.tables.constants.push_back(made);
    }
}

void read_changes(Reader &reader)
{
    while (auto *global = cast_or_null<GlobalObject>(reader.constant())) {
        global->setAlignment(decodeMaybeAlign(reader.number()));
        if (auto *function = dyn_cast<Function>(global))
            function->setAttributes(reader.attributes());
    }
}

/* What has been appended to a list since `last` was its last member. */
template <class T, class Range> SmallVector<T *, 4> added_since(T *last, Range list)
{
    auto first = last ? std::next(last->getIterator()) : list.begin();
    return to_vector<4>(make_pointer_range(make_range(first, list.end())));
}

} // namespace

void Memo::enter_pass(StringRef name)
{
    pass_key = key_derive(pass_key, name.data(), name.size());
    module_described = false;
}

void Memo::describe_module(Module &module)
{
    if (!library)
        library = std::make_unique<TargetLibraryInfoImpl>(module.getTargetTriple());
    aside.start_key();
    buffer_add(&aside.out, &pass_key, sizeof pass_key);
    aside.number(kind);
    aside.text(module.getTargetTriple().str());
    aside.text(module.getDataLayoutStr());
    aside.number(module.debug_compile_units().empty());
    describe_library_names(aside, module, *library);
    if (NamedMDNode *errno_tags = module.getNamedMetadata("llvm.errno.tbaa"))
        for (MDNode *tag : errno_tags->operands())
            aside.metadata(tag);

    SmallVector<Module::ModuleFlagEntry, 16> flags;
    SmallVector<Metadata *, 2> summaries;
    module.getModuleFlagsMetadata(flags);
    for (const Module::ModuleFlagEntry &flag : flags) {
        if (flag.Key->getString() == "CG Profile") /* for the linker */
            continue;
        aside.metadata(flag.Key);
        if (flag.Key->getString().ends_with("ProfileSummary"))
            summaries.push_back(flag.Val);
        else
            aside.metadata(flag.Val);
    }
    bool zero_is_simple = llvm::all_of(
        summaries, [&](Metadata *summary) { return describe_summary_for_zero(aside, summary); });
    parent_if_never_run = aside.finish_key(session_key(compile.session));
    for (Metadata *summary : summaries)
        aside.metadata(summary);
    parent_if_run = aside.finish_key(session_key(compile.session));
    if (!zero_is_simple)
        parent_if_never_run = parent_if_run;
    module_described = true;
}

Memo::Traits Memo::traits_of(const GlobalValue &global)
{
    const auto *object = dyn_cast<GlobalObject>(&global);
    const auto *function = dyn_cast<Function>(&global);
    return {object ? object->getAlign() : MaybeAlign(),
            function ? function->getAttributes() : AttributeList()};
}

/* The globals that the function names, those that their constant values name, and so on. */
void Memo::describe_surroundings()
{
    writer.constant_limit = writer.tables.constants.size() + TABLE_ALLOWANCE +
                            TABLE_ALLOWANCE_EACH * size_t(function->getInstructionCount());
    traits.clear();
    for (size_t i = 0; i < writer.globals.size() && !writer.refusal; i++) {
        GlobalValue &global = *writer.globals[i];
        writer.describe(global);
        if (global.hasLocalLinkage() && isa<Function>(global))
            writer.number(is_used_outside(global, *function));
        traits.push_back(traits_of(global));
    }
    writer.constant_limit = SIZE_MAX;
    for (ConstantExpr *expression : writer.expressions)
        writer.number(is_used_outside(*expression, *function));
}

uint64_t Memo::fingerprint(const Function &declaration)
{
    aside.start_key();
    aside.describe(declaration);
    return aside.finish_key({}).low;
}

/* A pass that brings in a call to `puts` uses the module's declaration if there is one. The key
 * cannot name those, so the result lists them, and how each must look. */
void Memo::write_conditions(ArrayRef<Function *> created)
{
    auto condition = [&](Function *declaration, bool may_be_absent) {
        if (declaration->isIntrinsic())
            return;
        result.number(1 + may_be_absent);
        result.text(declaration->getName());
        result.number(fingerprint(*declaration));
    };
    for (Function *declaration : created)
        condition(declaration, true);
    for (Function *declaration : writer.strangers)
        condition(declaration, false);
    result.number(0);
}

bool Memo::conditions_hold()
{
    while (uint64_t form = reader->number()) {
        GlobalValue *global = reader->module.getNamedValue(reader->text());
        uint64_t expected = reader->number();
        if (global ? !isa<Function>(global) || fingerprint(*cast<Function>(global)) != expected
                   : form == 1)
            return false;
    }
    return true;
}

Memo::Outcome Memo::find(Function &target, function_ref<void(Writer &)> facts)
{
    function = &target;
    Module &module = *target.getParent();
    if (!module_described)
        describe_module(module);

    writer.start_key();
    writer.constant(function);
    writer.constant(target.hasPersonalityFn() ? target.getPersonalityFn() : nullptr);
    write_header(writer, target);
    if (target.hasGC() || target.hasPrefixData() || target.hasPrologueData())
        writer.refuse(REASON_UNUSUAL_IR);
    write_body(writer, target);
    describe_surroundings();
    if (!writer.refusal)
        facts(writer);
    if (writer.refusal) {
        lookup.entry.kind = kind;
        session_miss(compile.session, &lookup, writer.refusal, nullptr, 0);
        return REFUSED;
    }

    std::optional<Function::ProfileCount> count = target.getEntryCount(true);
    struct key key =
        writer.finish_key(count && count->getCount() ? parent_if_run : parent_if_never_run);
    writer.tables.first_new_atom = module.getContext().incNextDILocationAtomGroup();
    if (session_find(compile.session, &lookup, kind, key)) {
        reader = std::make_unique<Reader>(module, writer.tables, lookup.entry);
        if (conditions_hold())
            return HIT;
    }
    last_function = &module.getFunctionList().back();
    last_variable = module.global_empty() ? nullptr : &*std::prev(module.global_end());
    diagnostics_before = compile.diagnostics;
    return MISS;
}

void Memo::replay(function_ref<void(Reader &)> rest)
{
    uint64_t atoms = reader->number();
    reader->context.updateDILocationAtomGroupWaterline(writer.tables.first_new_atom + atoms + 1);
    read_created(*reader);
    read_changes(*reader);
    read_header(*reader, *function);
    rest(*reader);
    session_hit(compile.session, &lookup);
}

/* Declarations of library functions and intrinsics; strings, and tables that replace a switch. */
void Memo::write_created(ArrayRef<Function *> functions, ArrayRef<GlobalVariable *> variables)
{
    writer.number(functions.size());
    for (Function *made : functions) {
        if (!made->isDeclaration())
            writer.refuse(REASON_UNUSUAL_IR);
        writer.text(made->getName());
        writer.type(made->getFunctionType());
        write_linkage(writer, *made);
        writer.number(made->getCallingConv());
        writer.attributes(made->getAttributes());
        writer.adopt(made);
    }
    writer.number(variables.size());
    for (GlobalVariable *made : variables) {
        if (!made->hasPrivateLinkage() || !made->isConstant() || made->getAddressSpace())
            return writer.refuse(REASON_UNUSUAL_IR);
        writer.text(wanted_name(*made, *function));
        writer.constant(made->getInitializer());
        write_linkage(writer, *made);
        writer.adopt(made);
    }
}

/* Passes raise a variable's alignment to suit their own loads, so the code depends on this. */
void Memo::write_changes()
{
    for (auto [global, before] : zip(writer.globals, traits)) {
        Traits now = traits_of(*global);
        if (now.alignment == before.alignment && now.attributes == before.attributes)
            continue;
        writer.constant(global);
        writer.number(encode(now.alignment));
        if (isa<Function>(global))
            writer.attributes(now.attributes);
    }
    writer.constant(nullptr);
}

void Memo::store(function_ref<void(Writer &)> rest)
{
    Module &module = *function->getParent();
    SmallVector<Function *, 4> created = added_since(last_function, module.functions());
    writer.start_result();
    if (compile.diagnostics != diagnostics_before)
        writer.refuse(REASON_WARNING);
    writer.number(module.getContext().incNextDILocationAtomGroup() - writer.tables.first_new_atom);
    write_created(created, added_since(last_variable, module.globals()));
    write_changes();
    write_header(writer, *function);
    rest(writer);

    result.start_result();
    write_conditions(created);
    buffer_add(&result.out, writer.out.bytes, writer.out.size);
    session_miss(compile.session, &lookup, writer.refusal, result.out.bytes, result.out.size);
}

} // namespace temper
