// Calls every function of lanec.h, and checks what each does.
#include <assert.h>
#include <lanec.h>
#include <string.h>

static LanecCompiler *compiler;

static bool read_file(void *context, const char *path, LanecFile *file) {
  if (strcmp(path, "common/sizes.h") != 0) return false;
  lanec_file_append(file, "#define WIDTH ", 14);
  lanec_file_append(file, context, strlen(context));
  return true;
}

// Frees the options.
static LanecResult *compile(const char *name, const char *text, LanecOptions *options) {
  LanecSource source = {name, text, strlen(text), read_file, "8"};
  LanecResult *result = lanec_compile(compiler, &source, options);
  lanec_options_free(options);
  return result;
}

// Each of these frees the result.
static void gives(LanecResult *result, const char *part) {
  assert(strstr(lanec_result_bytes(result, NULL), part));
  lanec_result_free(result);
}

static void fails(LanecResult *result, const char *part) {
  size_t size = 1;
  assert(!lanec_result_bytes(result, &size) && size == 0);
  assert(lanec_result_diagnostic(result, 0)->is_error && strstr(lanec_result_messages(result), part));
  lanec_result_free(result);
}

static LanecOptions *text_for(const char *target) {
  LanecOptions *options = lanec_options_new(target);
  lanec_options_set_emit(options, LANEC_EMIT_ASSEMBLY);
  return options;
}

static void vulkan(void) {
  const char *text = "#include <sizes.h>\n"
                     "struct Pair { float first; float3 second; };\n"
                     "RWStructuredBuffer<Pair> pairs : register(u2, space1);\n"
                     "[numthreads(WIDTH, HEIGHT, __HLSL_VERSION / 1000 + __HLSL_VERSION % 10)]\n"
                     "void fill() { pairs[0].second = 1; }";
  const char *flags[] = {"-fspv-entrypoint-name=start"};
  LanecOptions *options = text_for("vulkan");
  lanec_options_set_language(options, LANEC_LANGUAGE_HLSL);
  lanec_options_set_entry(options, "fill");
  lanec_options_set_stage(options, LANEC_STAGE_COMPUTE);
  lanec_options_define(options, "HEIGHT", "4");
  lanec_options_add_include_folder(options, "common");
  lanec_options_set_hlsl_version(options, LANEC_HLSL_2018);
  lanec_options_set_layout(options, LANEC_LAYOUT_STANDARD);
  lanec_options_shift_bindings(options, LANEC_REGISTER_U, LANEC_ALL_SPACES, 100);
  lanec_options_set_debug_info(options, true);
  lanec_options_set_reflect(options, true);
  lanec_options_add_dxc_flags(options, flags, 1);
  LanecResult *result = compile("fill.cl", text, options);
  const char *assembly = lanec_result_bytes(result, NULL);
  assert(strstr(assembly, "LocalSize 8 4 10") && strstr(assembly, "Binding 102"));
  assert(strstr(assembly, "1 Offset 16") && strstr(assembly, "\"start\"") && strstr(assembly, "fill.cl"));
  assert(strstr(lanec_result_reflection(result), "\"name\": \"pairs\""));
  assert(strcmp(lanec_result_file_read(result, 1), "common/sizes.h") == 0 && !lanec_result_file_read(result, 2));
  assert(!*lanec_result_messages(result) && !lanec_result_diagnostic(result, 0));
  lanec_result_free(result);
}

static void direct3d(void) {
  LanecOptions *options = lanec_options_new("dxil");
  lanec_options_set_library(options, true);
  lanec_options_add_part(options, LANEC_PART_HASH);
  LanecResult *result = compile("a.hlsl", "[shader(\"raygeneration\")] void start() {}", options);
  size_t size;
  assert(lanec_result_part(result, LANEC_PART_HASH, &size) && size == 20);
  assert(!lanec_result_part(result, LANEC_PART_REFLECTION, &size) && !lanec_result_reflection(result));
  const void *container = lanec_result_bytes(result, &size);
  gives(lanec_disassemble(container, size), "; lib_6_3");
  fails(lanec_disassemble(container, size / 2), "cut short");
  lanec_result_free(result);
}

static void kernels(void) {
  const char *text = "kernel void halve(global float *x) { x[__OPENCL_C_VERSION__] /= x[1]; }";
  const char *flags[] = {"-cl-std=CL2.0"};
  LanecOptions *options = text_for("llvm");
  lanec_options_add_opencl_flags(options, flags, 1);
  lanec_options_set_float_mode(options, LANEC_FLOAT_MODE_RELAXED);
  lanec_options_set_optimization(options, 1);
  LanecResult *result = compile("a.cl", text, options);
  assert(strstr(lanec_result_bytes(result, NULL), "arcp"));
  gives(compile("a.ll", lanec_result_bytes(result, NULL), text_for("opencl")), "OpFDiv");
  lanec_result_free(result);

  options = lanec_options_new("gfx1100");
  lanec_options_set_emit(options, LANEC_EMIT_LLVM);
  lanec_options_set_wave_size(options, 64);
  gives(compile("a.cl", text, options), "amdgpu_kernel");
  options = lanec_options_new("gfx1100");
  lanec_options_set_wave_size(options, 48);
  fails(compile("a.cl", text, options), "48");

  options = lanec_options_new("gfx1100");
  lanec_options_set_backend(options, LANEC_BACKEND_NATIVE);
  lanec_options_set_emit(options, LANEC_EMIT_ASSEMBLY);
  gives(compile("a.cl", text, options), "s_endpgm");
  options = lanec_options_new("gfx90a");
  lanec_options_set_backend(options, LANEC_BACKEND_NATIVE);
  fails(compile("a.cl", text, options), "--backend llvm");
}

static void diagnostics(void) {
  const char *text = "#define A 1\n#define A 2\n[numthreads(1, 1, 1)] void main() {}";
  LanecResult *result = compile("a.hlsl", text, lanec_options_new("vulkan"));
  const LanecDiagnostic *warning = lanec_result_diagnostic(result, 0);
  assert(!warning->is_error && warning->line == 2 && warning->column == 9);
  assert(strcmp(warning->name, "macro-redefined") == 0 && strcmp(warning->file, "a.hlsl") == 0);
  assert(strstr(warning->rendered, warning->message));
  lanec_result_free(result);
  for (int is_allowed = 0; is_allowed < 2; is_allowed++) {
    LanecOptions *options = text_for("vulkan");
    lanec_options_set_warnings_as_errors(options, true);
    lanec_options_allow(options, is_allowed ? "macro-redefined" : "another");
    (is_allowed ? gives : fails)(compile("a.hlsl", text, options), is_allowed ? "OpEntryPoint" : "`A`");
  }
}

static void wrong_arguments(void) {
  fails(compile("a.hlsl", "", lanec_options_new("metal")), "unknown target `metal`");
  fails(compile("a.hlsl", "", lanec_options_new(NULL)), "the target is null");
  fails(compile("a.hlsl", "", NULL), "the options are null");
  fails(compile(NULL, "", lanec_options_new("dxil")), "the source's name is null");
  fails(compile("\xff", "", lanec_options_new("dxil")), "is not UTF-8");
  fails(lanec_compile(NULL, NULL, NULL), "the compiler is null");
  fails(lanec_disassemble(NULL, 4), "the binary is null");
  LanecOptions *options = lanec_options_new("dxil");
  lanec_options_set_stage(options, 99);
  lanec_options_set_device_libraries(options, NULL);
  fails(compile("a.hlsl", "", options), "99 is not a LanecStage");
  options = lanec_options_new("dxil");
  lanec_options_add_dxc_flags(options, NULL, 1);
  fails(compile("a.hlsl", "", options), "the array of flags is null");
  lanec_options_set_entry(NULL, "main");
  lanec_result_free(NULL);
  assert(!lanec_result_bytes(NULL, NULL) && !*lanec_result_messages(NULL));
}

int main(void) {
  assert(strchr(lanec_version(), '.'));
  compiler = lanec_compiler_new();
  vulkan();
  direct3d();
  kernels();
  diagnostics();
  wrong_arguments();
  lanec_compiler_free(compiler);
}
