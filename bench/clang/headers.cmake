# Precompiled headers, which LLVM 22 lacks. CMake includes this file at LLVM's project().

# precompile(OWNER HEADER... [FOR PATTERN]): the libraries that match use the owner's headers too.
function(precompile owner)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" FOR "")
  list(TRANSFORM arg_UNPARSED_ARGUMENTS REPLACE ".+" "$<$<COMPILE_LANGUAGE:CXX>:<\\0$<ANGLE-R>>")
  target_precompile_headers(${owner} PRIVATE ${arg_UNPARSED_ARGUMENTS})
  get_property(llvm GLOBAL PROPERTY LLVM_LIBS)
  get_property(clang GLOBAL PROPERTY CLANG_LIBS)
  list(TRANSFORM clang PREPEND obj.)
  foreach(library ${llvm} ${clang})
    if(arg_FOR AND library MATCHES "^(obj.)?(${arg_FOR})$")
      target_precompile_headers(${library} REUSE_FROM ${owner})
    endif()
  endforeach()
endfunction()

# leave_out(TARGET SOURCE...): these have names that clash with those of the headers.
function(leave_out target)
  get_target_property(folder ${target} SOURCE_DIR)
  list(TRANSFORM ARGN PREPEND ${folder}/)
  set_source_files_properties(${ARGN} TARGET_DIRECTORY ${target} PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
endfunction()

function(precompile_all)
  set(standard algorithm atomic chrono deque functional future list map mutex optional queue set
    sstream string unordered_map unordered_set variant vector)
  set(adt APFloat APSInt BitVector DenseSet MapVector STLExtras SetVector SmallPtrSet SmallSet
    SmallString StringExtras StringSet StringSwitch Twine)
  list(TRANSFORM adt REPLACE ".+" "llvm/ADT/\\0.h")
  set(support Allocator CommandLine Endian Error FileSystem Format FormatVariadic JSON MemoryBuffer
    Path VirtualFileSystem)
  list(TRANSFORM support REPLACE ".+" "llvm/Support/\\0.h")
  set(base ${standard} ${adt} ${support})
  set(ir Constants DebugInfoMetadata DiagnosticInfo Dominators IRBuilder InstIterator Instructions
    IntrinsicInst Module PassManager)
  list(TRANSFORM ir REPLACE ".+" "llvm/IR/\\0.h")
  set(analysis AliasAnalysis AssumptionCache BlockFrequencyInfo LoopInfo MemorySSA
    OptimizationRemarkEmitter ScalarEvolutionExpressions TargetLibraryInfo TargetTransformInfo
    ValueTracking)
  list(TRANSFORM analysis REPLACE ".+" "llvm/Analysis/\\0.h")
  set(machine LiveIntervals MachineDominators MachineFrameInfo MachineFunctionPass
    MachineInstrBuilder MachineLoopInfo MachineModuleInfo MachinePassManager MachineRegisterInfo
    Passes SelectionDAG TargetInstrInfo TargetLowering TargetSubtargetInfo)
  list(TRANSFORM machine REPLACE ".+" "llvm/CodeGen/\\0.h")
  set(ast ASTContext Attr DeclObjC DeclOpenMP DeclTemplate ExprCXX ExprObjC StmtCXX StmtOpenMP
    StmtVisitor TypeLoc)
  list(TRANSFORM ast REPLACE ".+" "clang/AST/\\0.h")
  list(APPEND ast clang/Basic/SourceManager.h clang/Basic/TargetInfo.h clang/Lex/Preprocessor.h)

  precompile(LLVMOption ${base} FOR "LLVM(BinaryFormat|DebugInfo.*|MC.*|Object.*|Remarks|Symbolize|TargetParser|TextAPI.*)|clang(Basic|Driver|Format|Lex)")
  precompile(LLVMCore ${base} ${ir} FOR "LLVM(AsmParser|BitReader|BitWriter|CGData|Coverage|Frontend.*|Linker|ProfileData|SandboxIR)")
  precompile(LLVMAnalysis ${base} ${ir} ${analysis} FOR "LLVM(.*InstCombine|.*Opts|Coroutines|Instrumentation|LTO|Passes|TransformUtils|Vectorize|ipo)")
  precompile(LLVMCodeGen ${base} ${ir} ${analysis} ${machine} FOR "LLVM(AsmPrinter|GlobalISel|SelectionDAG|Target)")
  precompile(LLVMX86CodeGen ${base} ${ir} ${machine} X86Subtarget.h)
  precompile(obj.clangAST ${base} ${ast} FOR "clang(Analysis.*|ASTMatchers|Edit|ExtractAPI|Index|InstallAPI)")
  precompile(obj.clangSema ${base} ${ast} clang/Sema/Lookup.h clang/Sema/Sema.h FOR "clang(.*Frontend|Parse|Serialization)")
  precompile(obj.clangCodeGen ${base} CodeGenFunction.h CodeGenModule.h CGDebugInfo.h)
  precompile(lldELF ${base} Config.h InputFiles.h OutputSections.h Symbols.h SyntheticSections.h Target.h)
  precompile(lldMachO ${base} Config.h InputFiles.h Symbols.h SyntheticSections.h Target.h)
  precompile(lldCOFF ${base} COFFLinkerContext.h Symbols.h)
  precompile(lldWasm ${base} InputChunks.h Symbols.h)
  leave_out(lldELF Arch/AMDGPU.cpp)
  leave_out(obj.clangFrontend TextDiagnostic.cpp)
  leave_out(obj.clangCodeGen CGLoopInfo.cpp)
endfunction()

cmake_language(DEFER CALL precompile_all)
