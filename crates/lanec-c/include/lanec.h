// The C interface of lanec, a fast GPU compiler. Strings are UTF-8 and end in a zero.
//
// Every function takes null for any pointer. A wrong option is not reported where it is set, but as
// an error of each compilation that uses it.
//
// cbindgen writes this file from the crate lanec-c: `UPDATE_EXPECT=1 cargo test -p lanec-c`.

#ifndef LANEC_H
#define LANEC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// As the space of a shift, this stands for every space that has no shift of its own.
#define LANEC_ALL_SPACES 4294967295

// Compiles sources. Keep one and share it: any number of threads may use it at once.
typedef struct LanecCompiler LanecCompiler;

// Receives the contents of a file from a `LanecReadFile`.
typedef struct LanecFile LanecFile;

// How to compile. One value serves any number of compilations, on any threads.
typedef struct LanecOptions LanecOptions;

// The outcome of a compilation. Every pointer that it gives is valid until it is freed.
typedef struct LanecResult LanecResult;

// Hands a file to `lanec_file_append` and gives true, or gives false if there is no such file. It
// is called on the thread that compiles, and must not throw or `longjmp`.
typedef bool (*LanecReadFile)(void *context, const char *path, struct LanecFile *file);

// A program to compile. Set to zero the fields that you do not need.
typedef struct LanecSource {
  // The name that diagnostics show. Its extension tells the language.
  const char *name;
  // The contents, or null to read the file of that name.
  const void *bytes;
  size_t size;
  // The function that reads files, or null for the file system.
  LanecReadFile read_file;
  // What `read_file` is given as its first argument.
  void *context;
} LanecSource;

// The language of a source.
typedef uint32_t LanecLanguage;

// The form of the output.
typedef uint32_t LanecEmit;

// The part of a pipeline that an entry point serves.
typedef uint32_t LanecStage;

// What a compilation for Direct3D can give beside its container.
typedef uint32_t LanecPart;

// What float arithmetic may do, beyond what its language allows.
typedef uint32_t LanecFloatMode;

// A version of HLSL.
typedef uint32_t LanecHlslVersion;

// Where the members of Vulkan's buffers lie.
typedef uint32_t LanecLayout;

// The letter of a register in HLSL.
typedef uint32_t LanecRegisterClass;

// What makes AMDGPU machine code.
typedef uint32_t LanecBackend;

// An error or a warning.
typedef struct LanecDiagnostic {
  bool is_error;
  // The name of a warning, or null.
  const char *name;
  // What is wrong, in one line.
  const char *message;
  // The file at fault, or null.
  const char *file;
  // The line is counted from 1, and is 0 if there is no file.
  uint32_t line;
  // The column is counted in characters from 1.
  uint32_t column;
  // Lines of text for a person, with an excerpt of the source.
  const char *rendered;
} LanecDiagnostic;

#define LANEC_LANGUAGE_HLSL 0

#define LANEC_LANGUAGE_OPENCL 1

#define LANEC_LANGUAGE_LLVM 2

#define LANEC_LANGUAGE_SPIRV 3

#define LANEC_BACKEND_LLVM 0

#define LANEC_BACKEND_NATIVE 1

#define LANEC_EMIT_BINARY 0

#define LANEC_EMIT_ASSEMBLY 1

#define LANEC_EMIT_IR 2

#define LANEC_EMIT_LLVM 3

#define LANEC_EMIT_PREPROCESSED 4

#define LANEC_STAGE_COMPUTE 0

#define LANEC_STAGE_VERTEX 1

#define LANEC_STAGE_HULL 2

#define LANEC_STAGE_DOMAIN 3

#define LANEC_STAGE_GEOMETRY 4

#define LANEC_STAGE_PIXEL 5

#define LANEC_STAGE_AMPLIFICATION 6

#define LANEC_STAGE_MESH 7

#define LANEC_STAGE_RAY_GENERATION 8

#define LANEC_STAGE_INTERSECTION 9

#define LANEC_STAGE_ANY_HIT 10

#define LANEC_STAGE_CLOSEST_HIT 11

#define LANEC_STAGE_MISS 12

#define LANEC_STAGE_CALLABLE 13

#define LANEC_STAGE_KERNEL 14

#define LANEC_FLOAT_MODE_DEFAULT 0

#define LANEC_FLOAT_MODE_RELAXED 1

#define LANEC_FLOAT_MODE_FLUSH_DENORMALS 2

#define LANEC_HLSL_2016 0

#define LANEC_HLSL_2017 1

#define LANEC_HLSL_2018 2

#define LANEC_HLSL_2021 3

#define LANEC_HLSL_202X 4

#define LANEC_LAYOUT_RELAXED 0

#define LANEC_LAYOUT_STANDARD 1

#define LANEC_LAYOUT_DIRECT3D 2

#define LANEC_LAYOUT_SCALAR 3

#define LANEC_REGISTER_B 0

#define LANEC_REGISTER_S 1

#define LANEC_REGISTER_T 2

#define LANEC_REGISTER_U 3

#define LANEC_PART_HASH 0

#define LANEC_PART_REFLECTION 1

#define LANEC_PART_ROOT_SIGNATURE 2

#define LANEC_PART_PDB 3

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Gives lanec's version, such as "0.1.0".
const char *lanec_version(void);

struct LanecCompiler *lanec_compiler_new(void);

// Results outlive the compiler that made them.
void lanec_compiler_free(struct LanecCompiler *compiler);

// Copies bytes to the end of a file that is being read.
void lanec_file_append(struct LanecFile *file, const void *bytes, size_t size);

// Compiles one source. The result is never null, whatever goes wrong.
struct LanecResult *lanec_compile(const struct LanecCompiler *compiler,
                                  const struct LanecSource *source,
                                  const struct LanecOptions *options);

// Gives a result whose bytes are the text of a SPIR-V module or of a DXIL container.
struct LanecResult *lanec_disassemble(const void *bytes, size_t size);

// Asks for a fully optimised binary for a target: "vulkan", "vulkan1.3", "dxil", "opencl", "llvm",
// "gfx1100" and so on. The language, the entry point and its stage are inferred.
struct LanecOptions *lanec_options_new(const char *target);

void lanec_options_free(struct LanecOptions *options);

// Sets the language, which otherwise follows the extension of the source's name.
void lanec_options_set_language(struct LanecOptions *options, LanecLanguage language);

// Sets the form of the output.
void lanec_options_set_emit(struct LanecOptions *options, LanecEmit emit);

// Names the function to compile.
void lanec_options_set_entry(struct LanecOptions *options, const char *name);

// Sets the entry point's stage.
void lanec_options_set_stage(struct LanecOptions *options, LanecStage stage);

// Compiles every function that has a `[shader("...")]` attribute into one module.
void lanec_options_set_library(struct LanecOptions *options, bool is_library);

// Defines a macro. `name` may end in a list of parameters.
void lanec_options_define(struct LanecOptions *options, const char *name, const char *body);

// Adds a folder to those that `#include` searches.
void lanec_options_add_include_folder(struct LanecOptions *options, const char *folder);

// Sets the optimiser's effort, from 0 to 3.
void lanec_options_set_optimization(struct LanecOptions *options, uint8_t level);

// Records debug information, where the target has it.
void lanec_options_set_debug_info(struct LanecOptions *options, bool debug_info);

// Asks for `lanec_result_reflection`.
void lanec_options_set_reflect(struct LanecOptions *options, bool reflect);

// Asks for a `lanec_result_part` beside a container for Direct3D.
void lanec_options_add_part(struct LanecOptions *options, LanecPart part);

// Sets the mode of a source's float arithmetic.
void lanec_options_set_float_mode(struct LanecOptions *options, LanecFloatMode mode);

// Sets the version of HLSL, which is otherwise 2021.
void lanec_options_set_hlsl_version(struct LanecOptions *options, LanecHlslVersion version);

// Sets the layout of buffers for Vulkan.
void lanec_options_set_layout(struct LanecOptions *options, LanecLayout layout);

// Adds `amount` to the number of each register of one letter in a space, to give its binding in
// Vulkan.
void lanec_options_shift_bindings(struct LanecOptions *options,
                                  LanecRegisterClass letter,
                                  uint32_t space,
                                  uint32_t amount);

// Chooses what makes AMDGPU machine code, which is otherwise LLVM.
void lanec_options_set_backend(struct LanecOptions *options, LanecBackend backend);

// Sets the lanes of a wave on AMDGPU: 32 or 64.
void lanec_options_set_wave_size(struct LanecOptions *options, uint32_t lanes);

// Names the folder of ROCm's device libraries.
void lanec_options_set_device_libraries(struct LanecOptions *options, const char *folder);

// Silences the warning of this name.
void lanec_options_allow(struct LanecOptions *options, const char *warning);

// Makes every warning an error.
void lanec_options_set_warnings_as_errors(struct LanecOptions *options, bool as_errors);

// Applies flags as DXC spells them, except `-spirv` and those that name files.
void lanec_options_add_dxc_flags(struct LanecOptions *options,
                                 const char *const *flags,
                                 size_t count);

// Applies build options as OpenCL spells them.
void lanec_options_add_opencl_flags(struct LanecOptions *options,
                                    const char *const *flags,
                                    size_t count);

void lanec_result_free(struct LanecResult *result);

// Gives the output and sets its size, or gives null after a failure. The bytes are aligned as
// `malloc` aligns them, and a zero follows them, so text can be used as a string.
const void *lanec_result_bytes(const struct LanecResult *result, size_t *size);

// Gives a part that the options asked for and sets its size, or gives null if there is none.
const void *lanec_result_part(const struct LanecResult *result, LanecPart part, size_t *size);

// Gives the entry points, resources and layouts as JSON, or null unless the options asked for it.
const char *lanec_result_reflection(const struct LanecResult *result);

// Gives all the errors and warnings as text for a person, which is empty if there are none.
const char *lanec_result_messages(const struct LanecResult *result);

// Gives one error or warning, or null after the last.
const struct LanecDiagnostic *lanec_result_diagnostic(const struct LanecResult *result,
                                                      size_t index);

// Gives one of the files to watch for a rebuild, or null after the last. The source is the first.
const char *lanec_result_file_read(const struct LanecResult *result, size_t index);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* LANEC_H */
